#include "nbodymark/stats/median.hpp"

#include <algorithm>
#include <cmath>

namespace nbodymark {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

double percentile(std::vector<double> values, int percent) {
  const auto rank = std::max<std::ptrdiff_t>((std::ssize(values) * percent + 99) / 100, 1);
  std::ranges::nth_element(values, values.begin() + rank - 1);
  return values.at(rank - 1);
}

std::optional<Interval> median_interval(std::vector<double> values) {
  if (values.size() < 5) return std::nullopt;
  std::ranges::sort(values);
  // The median lies below value k (from 0) if at most k values do, which is a binomial tail.
  const auto count = static_cast<double>(values.size());
  double log_term = -count * std::log(2.0);
  double tail = std::exp(log_term);
  std::size_t dropped = 0;
  while (true) {
    const auto next = static_cast<double>(dropped + 1);
    log_term += std::log((count - next + 1) / next);
    tail += std::exp(log_term);
    if (tail > 0.025) break;
    ++dropped;
  }
  return Interval{values[dropped], values[values.size() - 1 - dropped]};
}

}  // namespace nbodymark
