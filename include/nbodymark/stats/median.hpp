#pragma once

#include <optional>
#include <vector>

namespace nbodymark {

/// The median of at least one value.
double median(std::vector<double> values);

/// By nearest rank: the least of the values that at least `percent` of them do not exceed.
double percentile(std::vector<double> values, int percent);

/// A standard deviation of a series, from the median step between neighbours, which a change of
/// level hardly moves. It needs two values.
double step_sigma(const std::vector<double>& series);

struct Interval {
  double low;
  double high;
};

/// The order statistics that hold the median with at least 95% confidence, whatever the
/// distribution. Five values give their range, which has 94%; fewer give nothing.
std::optional<Interval> median_interval(std::vector<double> values);

/// Whether repeated timings are too scattered to quote their median: its interval, or the range of
/// fewer than five, reaches over 10% each way, or the range exceeds the median itself.
bool is_too_noisy(const std::vector<double>& values);

}  // namespace nbodymark
