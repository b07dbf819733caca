#pragma once

#include <optional>
#include <string>

#include "nbodymark/report/report_table.hpp"

namespace nbodymark {

struct ComparisonOptions {
  /// Fills in `by` and `base` where they were not given. Beside another file or folder, a folder
  /// is one side, unless `by` or `base` asks for its files.
  void complete(Selection& selection);
  /// Labels that are ignored are pooled, so that each night may have its own.
  [[nodiscard]] Cells pooled_columns() const;
  /// Empty unless files are compared.
  [[nodiscard]] std::string base_file() const { return by == "file" ? base.value_or("") : ""; }

  std::string by;  ///< one of the dataset's key columns
  std::optional<std::string> base;
  Cells ignored;
  std::optional<double> fail_above_percent;
};

/// What the dataset must hold beside the metric. A summary's columns include it.
std::vector<ExtraColumn> comparison_columns();

/// Holds each other value of the column against the base, which by default is the first met.
Report compare(const Dataset& dataset, const ComparisonOptions& options);

}  // namespace nbodymark
