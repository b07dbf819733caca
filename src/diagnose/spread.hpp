#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "nbodymark/stats/median.hpp"
#include "nbodymark/stats/normal.hpp"

namespace nbodymark {

/// The standard deviation of the logarithms of positive values, which a minority of faults does not
/// move: from the median gap to the median.
inline double log_sigma(std::vector<double> values) {
  const double centre = median(values);
  for (double& value : values) value = std::abs(std::log(value / centre));
  return kSigmasPerMad * percentile(values, 50);
}

/// How many standard deviations the worst of that many normal values exceeds in about 1 run of 200.
inline double outlier_sigmas(std::size_t count) {
  return std::sqrt(2 * std::log(20 * static_cast<double>(count)));
}

}  // namespace nbodymark
