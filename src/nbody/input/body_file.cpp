#include "src/nbody/input/body_file.hpp"

#include <algorithm>
#include <cctype>
#include <span>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/table/table_reader.hpp"
#include "src/nbody/input/body_columns.hpp"
#include "src/nbody/input/counted_rows.hpp"

namespace nbodymark {
namespace {

constexpr std::string_view kAskForColumns =
    "name the columns with --columns, as in --columns id,x,y,z,vx,vy,vz,m";

struct Layout {
  Cells names;
  std::size_t line = 0;  ///< where the file names them; 0 if it does not
  std::string assumption;
};

bool is_header(const Cells& names) {
  const BodyColumns columns(names);
  return columns.fault.empty() ||
         (columns.recognised() >= 3 && 2 * columns.recognised() >= names.size());
}

/// What the numbers of a file without a header say about its columns.
struct ColumnHints {
  explicit ColumnHints(TableReader rows) : is_positive(rows.width(), true) {
    for (std::optional<double> previous; rows.next();) {
      const double value = rows.number(0);
      // Every large double is whole, and a mass in kilograms is no id.
      first_is_whole =
          first_is_whole && value == std::floor(value) &&
          (std::abs(value) < 1e9 || rows.cell(0).find_first_of(".,eEdD") == std::string::npos);
      first_falls = first_falls || value < previous.value_or(value);
      first_counts = first_counts && value == previous.value_or(value - 1) + 1;
      for (std::size_t column = 0; column < rows.width(); ++column) {
        if (!previous) top_row.push_back(rows.number(column));
        if (is_positive[column]) is_positive[column] = rows.number(column) > 0;
      }
      previous = value;
    }
  }
  bool first_is_whole = true;
  bool first_falls = false;
  bool first_counts = true;       ///< like a row number
  std::vector<bool> is_positive;  ///< in every row
  std::vector<double> top_row;
};

/// The names on a line of text or a comment: all of it, or what follows "columns:".
std::array<Cells, 2> possible_names(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of("#%!/ \t"), line.size()));
  return {split_names(line), split_names(trim(line.substr(line.find_last_of(":=") + 1)))};
}

/// A header that is not understood may well mean that the columns are not in the default order.
void refuse_unread_header(const TableReader& table) {
  for (const TableReader::Line& line : table.preamble()) {
    for (const Cells& names : possible_names(line.text)) {
      const auto begins_with = [&](char letter) {
        return std::ranges::any_of(
            names, [&](const std::string& name) { return lower_case(name).starts_with(letter); });
      };
      const bool like_names =
          table.delimiter() != kBlanks || begins_with('x') || BodyColumns(names).recognised() > 0;
      if (BodyColumns(names).recognised() < 3 && !(names.size() == table.width() && like_names))
        continue;
      throw table.error_at(
          line.number,
          fmt::format("this looks like a header, but its names do not identify the columns; {}",
                      kAskForColumns));
    }
  }
}

/// pandas writes 0,1,2,... above columns that have no names.
void refuse_numbered_header(TableReader table) {
  if (!table.header().empty() || !table.next()) return;
  for (std::size_t column = 0; column < table.width(); ++column) {
    if (table.cell(column) != std::to_string(column)) return;
  }
  throw table.error_at(table.line(),
                       "this row numbers the columns; put their names here, or delete it");
}

/// NumPy's savetxt and gnuplot keep the header in a comment.
std::optional<Layout> layout_in_comment(const TableReader& table) {
  for (auto line = table.preamble().rbegin(); line != table.preamble().rend(); ++line) {
    for (const Cells& names : possible_names(line->text)) {
      if (is_header(names) && names.size() == table.width()) return Layout{names, line->number};
    }
  }
  return std::nullopt;
}

/// The message of an error in a file whose columns were assumed.
Error with_assumed_order(const Error& error, const Cells& names) {
  return usage_error("{}. The file has no header, so it was read as {}; if that is wrong, {}",
                     error.what(), join(names, " "), kAskForColumns);
}

/// The orders of NBODY6 and NBabel, unless the numbers fit another just as well.
Layout layout_by_width(const TableReader& table, const std::string& file) {
  refuse_unread_header(table);
  const auto refusal = [&](std::string_view cause) {
    return usage_error("{} has no header, and {}; {}", file, cause, kAskForColumns);
  };
  const std::size_t width = table.width();
  const std::string other_order = fmt::format(
      "its {} columns are neither m x y z vx vy vz nor a whole number followed by those", width);
  if (width != 7 && width != 8) throw refusal(other_order);
  Cells names{"m", "x", "y", "z", "vx", "vy", "vz"};
  if (width == 8) names.insert(names.begin(), "id");
  const ColumnHints hints = [&] {
    try {
      return ColumnHints(table);
    } catch (const Error& error) {
      throw with_assumed_order(error, names);
    }
  }();
  if (width == 8 && !hints.first_is_whole) throw refusal(other_order);
  if (width == 7 && hints.first_is_whole && hints.first_counts)
    throw refusal("its first column counts the rows, so it may not hold masses");
  if (width == 8 && hints.first_falls)
    throw refusal("its first column falls, so the columns may not be id m x y z vx vy vz");
  const std::string order = join(names, " ");
  if (hints.top_row.at(width - 7) == 0)
    throw refusal(fmt::format("its first body would have no mass if the columns were {}", order));
  for (std::size_t column = 6; column < width; ++column) {
    // NBabel's files have -1 for an id.
    if (hints.is_positive[column] && (width == 7 || hints.top_row[0] != -1)) {
      throw refusal(
          fmt::format("its column {} is positive in every row, so the columns may not be {}",
                      column + 1, order));
    }
  }
  return {.names = names,
          .assumption = fmt::format("{} has no header; reading it as {} ({})", file, order,
                                    width == 7 ? "NBODY6" : "NBabel")};
}

Layout find_layout(const TableReader& table, const std::string& file, const Cells& columns) {
  if (!columns.empty()) {
    if (columns.size() == table.width()) return {.names = columns};
    throw usage_error(
        "--columns names {} columns, but {} has {}; name them all, with any other "
        "word for one to ignore",
        columns.size(), file, table.width());
  }
  if (!table.header().empty()) return {table.header(), table.header_line()};
  if (const auto layout = layout_in_comment(table)) return *layout;
  return layout_by_width(table, file);
}

/// A column without a unit takes it from a line of units above the rows or, where --columns has
/// named it, from the file's own header.
void add_units_of_header(const TableReader& table, BodyColumns& fields) {
  std::vector<Cells> headers{table.header()};
  for (const TableReader::Line& line : table.preamble()) {
    std::string bare(line.text);  // "[Msun] [AU]" is two units, and not a name with one
    std::ranges::replace_if(
        bare, [](char c) { return std::string_view("[]()").find(c) != std::string_view::npos; },
        ' ');
    for (const std::string_view text : {line.text, std::string_view(bare)})
      std::ranges::move(possible_names(text), std::back_inserter(headers));
  }
  std::erase_if(headers, [&](const Cells& names) { return names.size() != table.width(); });
  for (const Cells& names : headers) {
    const BodyColumns named(names);
    const bool is_line_of_units = is_known_unit(1, names[fields.column_of[1].value()]) &&
                                  is_known_unit(4, names[fields.column_of[4].value()]);
    for (std::size_t field = 0; field < BodyColumns::kFields; ++field) {
      const auto column = fields.column_of[field];
      if (!column || !fields.unit_of[field].empty()) continue;
      std::string unit = named.column_of[field] == column ? named.unit_of[field]
                                                          : unit_in_brackets(names[*column]);
      if (is_line_of_units) unit = names[*column];
      if (is_known_unit(field, unit)) fields.unit_of[field] = unit;
    }
  }
}

/// A unit of length in the text above the rows. "m" is left out, because it also names the mass.
std::string unit_in_preamble(const TableReader& table) {
  for (const TableReader::Line& line : table.preamble()) {
    std::string text = lower_case(line.text);
    std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
    for (const std::string_view word : split(text, ' ')) {
      if (word != "m" && is_known_unit(1, word)) return std::string(word);
    }
  }
  return "";
}

bool names_a_total(const std::string& cell) {
  if (cell.empty() || std::isalpha(static_cast<unsigned char>(cell.front())) == 0) return false;
  const std::string text = lower_case(cell);
  return is_among(text.substr(0, text.find_first_of(" :")),
                  "total totals subtotal grand sum summe gesamt somme average mean");
}

/// Whether the last row is the sum of the others. At the origin and at rest, it may be a real body.
bool ends_with_sums(const Bodies& bodies) {
  const auto is_sum = [&](const auto& value_of) {
    double sum = 0;
    double scale = 0;
    for (const Body& body : std::span(bodies).first(bodies.size() - 1)) {
      sum += value_of(body);
      scale += std::abs(value_of(body));
    }
    return std::abs(value_of(bodies.back()) - sum) <= 1e-3 * scale;  // as rounded for display
  };
  bool all = bodies.size() > 2 && is_sum([](const Body& body) { return body.mass; });
  for (int axis = 0; axis < 3; ++axis) {
    all = all && is_sum([&](const Body& body) { return body.position[axis]; }) &&
          is_sum([&](const Body& body) { return body.velocity[axis]; });
  }
  return all && bodies.back() != Body{.mass = bodies.back().mass};
}

}  // namespace

BodyFile parse_body_file(std::string_view text, const std::string& name, const Cells& columns) {
  // A line of names that does not fit --columns is only a remark.
  const auto is_header_line = [&](const Cells& names) {
    return is_header(names) && names.front().find_first_of("%!/") != 0 &&
           names.size() >= columns.size();
  };
  TableReader table(text, name, is_header_line);
  const std::optional<CountedRows> counted =
      table.header().empty() ? find_counted_rows(text, table) : std::nullopt;
  if (counted) table = TableReader(counted->text, name, is_header_line);
  if (table.width() == 0) throw usage_error("{} holds no rows of numbers", name);
  refuse_numbered_header(table);
  const Layout layout = find_layout(table, name, columns);
  BodyColumns fields(layout.names);
  if (!fields.fault.empty()) {
    throw layout.line == 0 ? usage_error("--columns: {}", fields.fault)
                           : table.error_at(layout.line, fields.fault);
  }

  add_units_of_header(table, fields);
  BodyFile file{.name = name,
                .assumption = layout.assumption,
                .units = fields.unit_of,
                .mentioned_unit = unit_in_preamble(table)};
  if (fields.recognised() < BodyColumns::kFields) {
    file.assumption =
        fmt::format("{} lacks a column named z or vz, so the missing values are taken as 0", name);
  }
  if (counted) file.assumption += (file.assumption.empty() ? name + ": " : "; ") + counted->note;
  constexpr std::string_view kDeleteTotals =
      "this row looks like a spreadsheet's total, and not a body; delete it";
  const bool has_snapshots =
      layout.names[0] == "step" && layout.names[1].starts_with("time") && layout.names[2] == "id";
  const auto named = std::ranges::find_if(layout.names, [](const std::string& heading) {
    return is_among(lower_case(heading), "name body object planet label");
  });
  std::optional<double> step;
  while (table.next()) {
    if (has_snapshots && !step) step = table.number(0);
    if (has_snapshots && step != table.number(0)) {
      throw table.error_at(
          table.line(),
          "a second snapshot begins here; keep the rows of one step, or use --save-state");
    }
    if (std::ranges::any_of(table.row(), names_a_total))
      throw table.error_at(table.line(), fmt::format("{}, or rename it", kDeleteTotals));
    const auto value = [&](std::size_t field) {
      const auto column = fields.column_of[field];
      return column ? table.number(*column) + 0.0 : 0.0;  // adding 0 turns −0 into 0
    };
    const Body body{value(0), {value(1), value(2), value(3)}, {value(4), value(5), value(6)}};
    if (body.mass < 0) {
      const Error error =
          table.error_at(table.line(), fmt::format("the mass {} is negative", body.mass));
      throw layout.assumption.empty() ? error : with_assumed_order(error, layout.names);
    }
    file.bodies.push_back(body);
    file.lines.push_back(table.line());
    if (named != layout.names.end())
      file.names.emplace_back(table.cell(named - layout.names.begin()));
  }
  if (file.bodies.size() < 2) {
    throw usage_error("{} holds too few bodies ({}); at least 2 are needed", name,
                      file.bodies.size());
  }
  if (ends_with_sums(file.bodies))
    throw table.error_at(file.lines.back(), fmt::format("{}, or move it up", kDeleteTotals));
  return file;
}

std::string body_header(const std::optional<UnitSystem>& units) {
  if (!units) return "mass,x,y,z,vx,vy,vz";
  return fmt::format("mass [{0}],x [{1}],y [{1}],z [{1}],vx [{2}],vy [{2}],vz [{2}]", units->mass,
                     units->length, units->velocity);
}

std::string format_body_file(const Bodies& bodies, const std::optional<UnitSystem>& units) {
  std::string text = body_header(units) + '\n';
  for (const auto& [mass, x, v] : bodies) {
    text += fmt::format("{},{},{},{},{},{},{}\n", mass, x[0], x[1], x[2], v[0], v[1], v[2]);
  }
  return text;
}

}  // namespace nbodymark
