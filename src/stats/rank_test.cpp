#include "nbodymark/stats/rank_test.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nbodymark {
namespace {

double arrangements(std::size_t a_count, std::size_t b_count) {
  double ways = 1;
  for (std::size_t i = 1; i <= std::min(a_count, b_count) && std::isfinite(ways); ++i) {
    ways *= static_cast<double>(std::max(a_count, b_count) + i) / static_cast<double>(i);
  }
  return ways;
}

/// Arrangements with U ≤ `most`: the first coefficients of ∏ (1 − q^(large+i)) / (1 − q^i).
double arrangements_up_to(std::size_t most, std::size_t small, std::size_t large) {
  std::vector<double> ways(most + 1);
  ways[0] = 1;
  for (std::size_t i = 1; i <= small; ++i) {
    for (std::size_t u = most; u >= large + i; --u) ways[u] -= ways[u - large - i];
    for (std::size_t u = i; u <= most; ++u) ways[u] += ways[u - i];
  }
  return std::accumulate(ways.begin(), ways.end(), 0.0);
}

double u_cdf(double u, std::size_t a_count, std::size_t b_count) {
  const std::size_t small = std::min(a_count, b_count);
  const std::size_t large = std::max(a_count, b_count);
  // Below 2^53 the counts are exact.
  if (const double ways = arrangements(small, large); ways < 0x1p53 && small * large <= 100'000) {
    return arrangements_up_to(static_cast<std::size_t>(std::ceil(u)), small, large) / ways;
  }
  const auto pairs = static_cast<double>(small * large);
  const double sigma = std::sqrt(pairs * static_cast<double>(small + large + 1) / 12);
  return std::erfc((pairs / 2 - u - 0.5) / sigma / std::sqrt(2.0)) / 2;
}

/// Of all ratios b / a, the one with `rank` below it. Both are sorted.
double ratio_at_rank(const std::vector<double>& a, const std::vector<double>& b, std::size_t rank) {
  const auto count_up_to = [&](double ratio) {
    std::size_t count = 0;
    std::size_t within = 0;
    for (const double divisor : a) {
      while (within < b.size() && b[within] / divisor <= ratio) ++within;
      count += within;
    }
    return count;
  };
  double low = std::nextafter(b.front() / a.back(), 0);
  double high = b.back() / a.front();
  double middle = std::midpoint(low, high);
  while (low < middle && middle < high) {
    (count_up_to(middle) > rank ? high : low) = middle;
    middle = std::midpoint(low, high);
  }
  return high;
}

}  // namespace

double one_sided_p(const std::vector<double>& a, std::vector<double> b) {
  std::ranges::sort(b);
  double u = 0;  // pairs in which a is above b
  for (const double value : a) {
    const auto [first, last] = std::equal_range(b.begin(), b.end(), value);
    u += static_cast<double>(first - b.begin()) + static_cast<double>(last - first) / 2;
  }
  return u_cdf(u, a.size(), b.size());
}

double two_sided_p(const std::vector<double>& a, const std::vector<double>& b) {
  return std::min(1.0, 2 * std::min(one_sided_p(a, b), one_sided_p(b, a)));
}

double least_p(std::size_t a_count, std::size_t b_count) {
  return 2 / arrangements(a_count, b_count);
}

Interval ratio_interval(std::vector<double> a, std::vector<double> b, double level) {
  std::ranges::sort(a);
  std::ranges::sort(b);
  const std::size_t pairs = a.size() * b.size();
  std::size_t dropped = 0;  // the largest U that the test still tells apart
  for (std::size_t too_many = pairs / 2 + 1; too_many - dropped > 1;) {
    const std::size_t u = std::midpoint(dropped, too_many);
    const double p = 2 * u_cdf(static_cast<double>(u), a.size(), b.size());
    (p <= level ? dropped : too_many) = u;
  }
  return {ratio_at_rank(a, b, dropped), ratio_at_rank(a, b, pairs - 1 - dropped)};
}

std::vector<double> holm_adjusted(const std::vector<double>& p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t at) { return p_values[at]; });
  std::vector<double> adjusted(p_values.size());
  double highest = 0;
  std::size_t left = p_values.size();
  for (const std::size_t at : order) {
    highest = std::max(highest, std::min(1.0, static_cast<double>(left--) * p_values[at]));
    adjusted[at] = highest;
  }
  return adjusted;
}

}  // namespace nbodymark
