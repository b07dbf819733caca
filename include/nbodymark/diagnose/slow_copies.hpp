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

/// The upper median, so that the faster of two peers is the baseline.
double baseline_rate(const std::vector<double>& medians);

/// Finds the slow ones among copies that should be equally fast. A copy is slow if its median is
/// under `least_share` of the baseline and outside the noise, its best trials are slower than its
/// peers' worst, and its last trial has not recovered. Copies with a wrong trial are ignored.
std::vector<SlowCopy> find_slow_copies(const std::vector<CopyTrials>& copies,
                                       double least_share = kLeastShareOfBaseline);

/// Where the median copy is slow itself: finds those that are well behind a few leaders. The
/// leaders are two or more that are a quarter faster than the median, or one that is half faster.
std::vector<SlowCopy> find_slow_majority(const std::vector<CopyTrials>& copies);

/// Applies the rule of find_slow_copies within each copy, comparing the last third of a long run
/// with the first.
std::vector<SlowCopy> find_sinking_copies(const std::vector<CopyTrials>& copies,
                                          double least_share);

}  // namespace nbodymark
