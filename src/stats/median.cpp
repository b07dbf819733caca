#include "nbodymark/stats/median.hpp"

#include <algorithm>
#include <cmath>

namespace nbodymark {

double median(std::vector<double> values) {
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, upper);
  const double high = values.at(values.size() / 2);
  return values.size() % 2 == 1 ? high : (*std::max_element(values.begin(), upper) + high) / 2;
}

double percentile(std::vector<double> values, int percent) {
  const auto rank = std::max<std::ptrdiff_t>((std::ssize(values) * percent + 99) / 100, 1);
  std::ranges::nth_element(values, values.begin() + rank - 1);
  return values.at(rank - 1);
}

double step_sigma(const std::vector<double>& series) {
  std::vector<double> steps;
  for (std::size_t at = 1; at < series.size(); ++at)
    steps.push_back(std::abs(series[at] - series[at - 1]));
  return percentile(std::move(steps), 50) / 0.954;  // that step in a normal distribution
}

std::optional<Interval> median_interval(std::vector<double> values) {
  if (values.size() < 5) return std::nullopt;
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
  const auto at_rank = [&](std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    return values[rank];
  };
  return Interval{at_rank(dropped), at_rank(values.size() - 1 - dropped)};
}

bool is_too_noisy(const std::vector<double>& values) {
  if (values.empty()) return false;
  const auto [least, most] = std::ranges::minmax(values);
  const auto [low, high] = median_interval(values).value_or(Interval{least, most});
  const double centre = std::abs(median(values));
  return high - low > 0.2 * centre || most - least > centre;
}

}  // namespace nbodymark
