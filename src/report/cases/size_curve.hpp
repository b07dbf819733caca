#pragma once

#include <cmath>
#include <map>
#include <vector>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {

/// The repeated times of one operation at each size.
using SecondsByBytes = std::map<double, std::vector<double>>;

/// Interpolates the medians. Latency holds below the smallest size, and bandwidth above the
/// largest.
inline double seconds_at(const SecondsByBytes& by_bytes, double bytes) {
  const auto above = by_bytes.lower_bound(bytes);
  if (above == by_bytes.begin()) return median(above->second);
  const auto& [fewer, times] = *std::prev(above);
  if (above == by_bytes.end()) return median(times) * bytes / std::max(fewer, 1.0);
  return std::lerp(median(times), median(above->second), (bytes - fewer) / (above->first - fewer));
}

}  // namespace nbodymark
