#pragma once

#include <cstddef>
#include <vector>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {

/// The p-value of the Mann-Whitney test that `a` lies below `b`. It is exact for small samples,
/// where ties count against significance.
double one_sided_p(const std::vector<double>& a, std::vector<double> b);

double two_sided_p(const std::vector<double>& a, const std::vector<double>& b);

/// The least two-sided p that samples of these sizes can give.
double least_p(std::size_t a_count, std::size_t b_count);

/// A confidence interval: the factors by which `a` can be scaled without the two-sided test telling
/// it from `b` at that level. Samples too small for the level give the range of all their ratios.
/// Values must be above 0.
Interval ratio_interval(std::vector<double> a, std::vector<double> b, double level);

/// Holm's adjustment of p-values, which controls the family-wise error rate.
std::vector<double> holm_adjusted(const std::vector<double>& p_values);

}  // namespace nbodymark
