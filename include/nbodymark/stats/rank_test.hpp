#pragma once

#include <cstddef>
#include <vector>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {

/// Mann and Whitney's test: the chance that `a` would lie this far below `b` if both came from one
/// distribution. Exact for small samples, where ties count against significance.
double one_sided_p(const std::vector<double>& a, std::vector<double> b);

double two_sided_p(const std::vector<double>& a, const std::vector<double>& b);

/// The least two-sided p that samples of these sizes can give.
double least_p(std::size_t a_count, std::size_t b_count);

/// The factors by which `a` may be scaled without the two-sided test telling it from `b` at that
/// level. Samples too few for the level give the range of all their ratios. Values are above 0.
Interval ratio_interval(std::vector<double> a, std::vector<double> b, double level);

/// Holm's adjustment, which keeps the chance of any false alarm among the tests under the level.
std::vector<double> holm_adjusted(const std::vector<double>& p_values);

}  // namespace nbodymark
