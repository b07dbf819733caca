#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "nbodymark/report/dataset.hpp"

namespace nbodymark {

/// A number that may be unknown.
using Figure = std::optional<double>;
using ReportCell = std::variant<std::string, Figure>;

/// Where a table stands in a report's text.
enum class Showing { first, in_order, on_request };

/// One table of a report: for each row, which cases it is about and what was found.
struct ReportTable {
  struct Row {
    ResultKind kind;
    Cells key;  ///< by the dataset's key columns
    std::vector<ReportCell> cells;
  };

  /// `without` are the key columns that the row spans.
  void add(const Dataset& dataset, const ResultCase& item,
           const std::vector<std::string_view>& without, std::vector<ReportCell> cells);

  std::string name;  ///< for --table
  std::string title;
  Cells columns;
  std::vector<Row> rows;
  Cells only_in_csv;  ///< columns that plots need, and readers do not
  Showing showing = Showing::in_order;
};

struct Report {
  std::vector<ReportTable> tables;  ///< the main one first
  bool passed = true;
  Cells conclusion;  ///< sentences that go before the tables
};

/// Every key column of the dataset's kinds, and figures that read back exactly.
std::string format_csv(const Dataset& dataset, const ReportTable& table);

/// The conclusion, and the tables that are shown unasked.
std::string format_text(const Dataset& dataset, const Report& report);

/// Aligned, with what all rows share said once above them. Empty for a table without rows.
std::string format_text(const Dataset& dataset, const ReportTable& table);

}  // namespace nbodymark
