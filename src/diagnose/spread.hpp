#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "nbodymark/stats/median.hpp"
#include "nbodymark/stats/normal.hpp"

namespace nbodymark {

/// Estimates the sigma of the logarithms of positive values from their MAD, so that a minority of
/// faults does not move it.
inline double log_sigma(std::vector<double> values) {
  const double centre = median(values);
  for (double& value : values) value = std::abs(std::log(value / centre));
  return kSigmasPerMad * percentile(values, 50);
}

/// The number of sigmas that the worst of `count` normal values exceeds in about 1 run of 200.
inline double outlier_sigmas(std::size_t count) {
  return std::sqrt(2 * std::log(20 * static_cast<double>(count)));
}

}  // namespace nbodymark
