#pragma once

#include <vector>

namespace nbodymark {

/// The rule of the gate, for one case. A run is slow if it takes longer than the baseline by the
/// limit plus one and a half sigmas, and by three sigmas. The baseline is the median of the earlier
/// runs that were not slow themselves, and sigma is their noise from run to run.
class Baseline {
 public:
  /// Takes each run's median, in the order of time. There is one at least, and all are above 0.
  Baseline(const std::vector<double>& history, bool higher_is_better, double limit_percent);

  [[nodiscard]] double median() const;
  /// The worst value that is not slow.
  [[nodiscard]] double limit() const;
  [[nodiscard]] bool is_slow(double value) const {
    return higher_is_better_ ? value < limit() : value > limit();
  }
  /// Of the logarithms; 0 where the history is too short to tell.
  [[nodiscard]] double sigma() const { return sigma_; }

 private:
  void add(double value);

  bool higher_is_better_;
  double least_factor_;
  double sigma_ = 0;
  std::vector<double> sorted_;       ///< the runs that were not slow
  std::vector<double> recent_logs_;  ///< of the last of those, in order
};

}  // namespace nbodymark
