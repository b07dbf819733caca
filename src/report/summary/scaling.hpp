#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/stats/median.hpp"
#include "src/report/cases/case_table.hpp"

namespace nbodymark {

/// The hardware under an n-body case. Both counts are missing for the 11-column layout, whose
/// ranks and threads describe the job.
struct WorkerCount {
  WorkerCount(const Cases& cases, const ResultCase& item);

  [[nodiscard]] bool is_oversubscribed() const { return hardware < started; }

  Number started;   ///< GPUs, or else threads on all ranks
  Number hardware;  ///< GPUs, or else the physical cores that those threads had
};

/// A case beside the one that its speed-up is against.
struct Speedup {
  const ResultCase* item;
  const ResultCase* base;
  bool is_weak = false;
};

/// Compares each n-body case that has peers on its kind of device with a base: the one with the
/// fewest workers among those with the same N (strong) or with as many pairs for each worker
/// (weak). A --where on counts or on N hides cases, but never changes a base.
class Scaling {
 public:
  explicit Scaling(const Cases& cases);

  /// A column for which is_scaling_column() holds. Where a case has two bases, the strong one
  /// counts. There is no efficiency unless some case ran on more workers than the base.
  [[nodiscard]] Number value(const ResultCase& item, std::string_view column) const;
  /// The cells from `workers` to `weak_base_N`, or none. The interval is that of the case's median.
  [[nodiscard]] std::vector<TableCell> cells(const ResultCase& item,
                                             const std::optional<Interval>& interval) const;
  [[nodiscard]] std::vector<TableCell> cells(const Speedup& speedup,
                                             const std::optional<Interval>& interval) const;

  /// Each series that ran on several numbers of workers, from the fewest. A case may be in a strong
  /// curve and in a weak one.
  [[nodiscard]] const std::vector<Speedup>& curves() const { return curves_; }

 private:
  [[nodiscard]] double speedup_at(const Speedup& speedup, double own) const;
  [[nodiscard]] Number ideal_of(const Speedup& speedup) const;

  void find_speedups();
  void keep_only(const Cases& selected);

  const Cases& selected_;
  std::optional<Cases> with_bases_;  ///< where --where has left out some counts or sizes
  const Cases& cases_;               ///< that one, or else the selected cases. It holds the bases
  std::map<const ResultCase*, Speedup> chosen_;
  std::vector<Speedup> curves_;
  std::set<const ResultCase*> scaled_bases_;  ///< those that a case with more workers has
};

}  // namespace nbodymark
