#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "nbodymark/stats/median.hpp"
#include "src/report/cases/case_table.hpp"

namespace nbodymark {

/// Compares each n-body case that has peers on its kind of device with a base: the one with the
/// fewest workers among those with the same N or, failing that, with as many pairs for each worker.
class Scaling {
 public:
  explicit Scaling(const Cases& cases);

  /// The case's `speedup` or `efficiency`, if it has a base.
  [[nodiscard]] Number value(const ResultCase& item, std::string_view column) const;
  /// The cells from `workers` to `weak_base_N`, or none. The interval is that of the case's median.
  [[nodiscard]] std::vector<TableCell> cells(const ResultCase& item,
                                             const std::optional<Interval>& interval) const;

 private:
  [[nodiscard]] double speedup_at(const ResultCase& item, double own) const;
  [[nodiscard]] Number ideal_speedup(const ResultCase& item) const;

  const Cases& cases_;
  std::map<const ResultCase*, const ResultCase*> bases_;
};

}  // namespace nbodymark
