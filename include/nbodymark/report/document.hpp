#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "nbodymark/core/messages.hpp"
#include "nbodymark/core/names.hpp"
#include "nbodymark/table/cells.hpp"
#include "nbodymark/table/data_table.hpp"

// What every report gives, and the printers of it.
namespace nbodymark {

/// How a column appears in text and Markdown.
enum class Display {
  always,
  caption,               ///< once above the table, if all rows have the same value
  unless_like_previous,  ///< as a caption, and not at all if it repeats the column before it
  not_for_people,
  only_in_json
};

struct Heading {
  std::string name;
  std::string unit;
  Display display = Display::always;
  bool is_key = false;
  bool has_numerals = false;  ///< its texts are numbers
};

/// Where a section stands in text and Markdown.
enum class Showing { first, in_order, on_request };

using TableCell = std::variant<std::string, Number>;

/// A table, some lines of text below it, or both.
struct Section {
  Section(std::string table_name, std::string table_title, std::vector<Heading> columns = {},
          Showing place = Showing::in_order);

  /// Sets the cells of a new row, from that column on.
  void add_row(const std::vector<TableCell>& cells, std::size_t first_column = 0);

  std::string name;  ///< for --table; empty if the section is only for people
  std::string title;
  std::vector<Heading> headings;
  DataTable table;
  /// Rows with different values here are printed for people as separate tables.
  CompactVector<std::uint8_t> parts;
  Cells part_titles;  ///< by that value, where the parts have titles of their own
  Cells notes;        ///< lines that keep their layout
  Showing showing;
};

struct TestCase {
  std::string name;
  std::string failure;  ///< empty if it passed
};

/// One sample of a Prometheus gauge.
struct Gauge {
  std::string_view name;
  std::string_view help;
  double value;
  std::vector<std::pair<std::string_view, std::string>> labels;
};

struct Document {
  /// The one of that name or, for an empty name, the first that has a name. Throws a usage error.
  [[nodiscard]] const Section& table(const std::string& name) const;

  std::optional<bool> passed;  ///< if the command gives a verdict
  Cells headline;
  std::vector<Section> sections;
  std::vector<TestCase> tests;  ///< a case or a host each, for JUnit
  std::vector<Gauge> gauges;
};

enum class Format { text, csv, json, markdown, junit, prometheus };
inline constexpr auto kFormats = std::to_array<Named<Format>>({{Format::text, "text"},
                                                               {Format::csv, "csv"},
                                                               {Format::json, "json"},
                                                               {Format::markdown, "markdown"},
                                                               {Format::junit, "junit"},
                                                               {Format::prometheus, "prometheus"}});

/// What the user wants printed.
struct Output {
  /// Whether a table needs to be made. `is_main` is for the one that CSV prints unasked.
  [[nodiscard]] bool wants(std::string_view name, Showing showing, bool is_main = false) const;
  /// Whether it is the short report for people, which may pool or leave out the rows of many hosts.
  [[nodiscard]] bool is_overview() const {
    return table.empty() && (format == Format::text || format == Format::markdown);
  }

  Format format = Format::text;
  std::string table;  ///< only this one
};

/// JSON holds `messages` too.
std::string print_document(const Document& document, const Output& output = {},
                           const Messages& messages = {});

}  // namespace nbodymark
