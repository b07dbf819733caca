#pragma once

#include <optional>
#include <string>

#include "nbodymark/report/document.hpp"
#include "nbodymark/results/load.hpp"

namespace nbodymark {

struct ComparisonOptions {
  /// Settles what the sides are, before the files are loaded. Beside another file or folder, a
  /// folder is one side, unless `by` or `base` asks for its files.
  void choose_sides(Selection& selection);
  [[nodiscard]] WantedColumns columns() const;

  std::string metric;  ///< empty for each kind's default
  /// The column whose values are the sides. If it is still empty, that is `label` or, where all the
  /// labels are equal, `setup`.
  std::string by;
  std::optional<std::string> base;
  Cells ignored;
  std::optional<double> fail_above_percent;
  bool allows_missing = false;
  int judged_runs = 1;  ///< a case fails only if that many of its last runs are all slow
};

/// Compares each other side with the base, which by default is the first met. It has a verdict if
/// there is a `fail_above_percent`.
Document compare(const Results& results, const ComparisonOptions& options, const Output& output,
                 Messages& messages);

}  // namespace nbodymark
