#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/results/results.hpp"

namespace nbodymark {

/// One column's values in some rows.
struct Samples {
  [[nodiscard]] std::vector<double> values() const { return column->numbers(rows); }
  /// Each run's place in Results::runs, in ascending order, with its median.
  [[nodiscard]] std::vector<std::pair<int, double>> medians_by_run() const;
  [[nodiscard]] std::vector<double> run_medians() const;
  /// Another column's values in the same rows.
  [[nodiscard]] Samples of(const DataColumn& other) const { return {&other, runs, rows}; }

  const DataColumn* column;
  const DataColumn* runs;
  RowSpan rows;
};

/// Rows that differ only in being repeats. Its samples are the metric's, in the usable rows.
struct ResultCase : Samples {
  [[nodiscard]] RowSpan all_rows() const {
    return {rows.data(), rows.size() + wrong_rows + failed_rows};
  }

  double median = 0;   ///< 0 without values
  RowIndex count = 0;  ///< of the values
  RowIndex wrong_rows = 0;
  RowIndex failed_rows = 0;  ///< timed out, out of memory or skipped
  ResultKind kind;
};

using CaseList = std::vector<const ResultCase*>;
using Names = std::vector<std::string_view>;

struct Grouping {
  std::string metric;  ///< empty for each kind's default
  std::string by;      ///< a further key column, or "file", or empty
  Cells merged;        ///< cases that differ only in these keys make one, with "all" there
  /// Set for a history, whose purpose is to show the effect of a new library or variable.
  bool pools_setups = false;
  std::optional<Filter> where;  ///< instead of the one that selected the rows
};

/// The selected rows, sorted into cases.
class Cases {
 public:
  /// Throws a usage error if no row is selected, or a column is in no file.
  Cases(const Results& rows, Grouping grouping);
  Cases(const Cases&) = delete;
  Cases& operator=(const Cases&) = delete;

  /// Says which rows enter no statistic, and what differs among those that are pooled.
  void warn(Messages& messages) const;

  /// The case's row in `keys`.
  [[nodiscard]] RowIndex index(const ResultCase& item) const {
    return static_cast<RowIndex>(&item - all.data());
  }
  [[nodiscard]] const std::string& text(const ResultCase& item, std::string_view key) const {
    return keys[key].text(index(item));
  }
  [[nodiscard]] Number number(const ResultCase& item, std::string_view key) const {
    return keys[key].number(index(item));
  }
  /// "operation=bcast ranks=2 bytes=8", less those keys.
  [[nodiscard]] std::string describe(const ResultCase& item, const Names& left_out = {}) const;
  [[nodiscard]] bool has_short_layout(const ResultCase& item) const {
    return results.file_of(item.all_rows().front()).has_short_layout();
  }
  /// N, or a message's total bytes.
  [[nodiscard]] double size(const ResultCase& item) const;
  [[nodiscard]] std::string metric(ResultKind kind) const;
  [[nodiscard]] ColumnList keys_without(const Names& names) const;

  /// The cases of that kind that have values, grouped by their keys less those.
  [[nodiscard]] std::vector<CaseList> grouped_without(ResultKind kind, const Names& names) const;

  const Results& results;
  const Grouping grouping;
  DataTable keys;               ///< those of the kinds that are present, `by` and any `setup`
  std::vector<ResultCase> all;  ///< in the order met

 private:
  [[nodiscard]] const DataColumn& metric_column(ResultKind kind, RowIndex row) const;

  Groups groups_;
};

}  // namespace nbodymark
