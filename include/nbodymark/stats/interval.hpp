#pragma once

#include <optional>
#include <vector>

namespace nbodymark {

struct Interval {
  double low;
  double high;
};

/// The order statistics that hold the median with at least 95% confidence, whatever the
/// distribution. Five values give their range, which has 94%; fewer give nothing.
std::optional<Interval> median_interval(std::vector<double> values);

}  // namespace nbodymark
