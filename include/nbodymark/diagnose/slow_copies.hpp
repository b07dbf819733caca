#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace nbodymark {

/// One copy's rows of one case.
struct CopyTrials {
  std::vector<double> rates;  ///< of the rows that are right, the earliest first
  bool any_wrong = false;
};

struct SlowCopy {
  std::size_t index;
  double rate;
  double baseline_rate;
};

inline constexpr double kLeastShareOfBaseline = 0.9;

/// Just above the middle, so that of two peers the faster is the usual one.
double baseline_rate(const std::vector<double>& medians);

/// Of copies that should be equally fast: those whose median is under that share of the usual one
/// and beyond the noise, whose best trials are slower than the usual worst ones, and whose last
/// trial has not recovered. A copy that was ever wrong takes no part.
std::vector<SlowCopy> find_slow_copies(const std::vector<CopyTrials>& copies,
                                       double least_share = kLeastShareOfBaseline);

/// The same rule on the last third of a long run's rates against the first, in each of `copies`.
std::vector<SlowCopy> find_sinking_copies(const std::vector<CopyTrials>& copies,
                                          double least_share);

}  // namespace nbodymark
