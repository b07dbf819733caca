#include "nbodymark/report/pair_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {

PairMatrix::PairMatrix(int ends, std::size_t message_bytes)
    : ends_(ends),
      message_bytes_(message_bytes),
      times_us_(static_cast<std::size_t>(ends) * ends, HUGE_VAL) {}

void PairMatrix::add(const EndPair& pair, double time_us) {
  const auto [a, b] = pair;
  times_us_[a * ends_ + b] = times_us_[b * ends_ + a] = std::min(times_us_[a * ends_ + b], time_us);
}

double PairMatrix::median_us(int end) const {
  std::vector<double> times;
  for (int other = 0; other < ends_; ++other) {
    if (std::isfinite(time_us(end, other))) times.push_back(time_us(end, other));
  }
  return median(times);
}

/// Not the median: one slow host of three is in two pairs of three.
double PairMatrix::usual_us() const {
  std::vector<double> times;
  for (int a = 0; a < ends_; ++a) {
    for (int b = a + 1; b < ends_; ++b) {
      if (std::isfinite(time_us(a, b))) times.push_back(time_us(a, b));
    }
  }
  return percentile(times, 10);
}

std::vector<EndPair> PairMatrix::slow_pairs() const {
  // A link at half its rate must show. A healthy path through more switches, or to another socket,
  // may take a small message three times as long.
  constexpr std::size_t kLargeBytes = 256 << 10;
  const double limit_us = message_bytes_ >= kLargeBytes ? 1.6 * usual_us() : 3 * usual_us() + 2;
  std::vector<EndPair> slow;
  for (int a = 0; a < ends_; ++a) {
    for (int b = a + 1; b < ends_; ++b) {
      if (std::isfinite(time_us(a, b)) && time_us(a, b) > limit_us) slow.emplace_back(a, b);
    }
  }
  return slow;
}

PairVerdict PairMatrix::verdict() const {
  PairVerdict found{usual_us(), {}, slow_pairs()};
  for (int partners = ends_ - 1;; --partners) {
    std::vector<int> counts(ends_);
    for (const auto& [a, b] : found.slow_links) {
      ++counts[a];
      ++counts[b];
    }
    const auto most = std::ranges::max_element(counts);
    if (*most < 2 || 4 * *most < 3 * partners) return found;

    const auto end = static_cast<int>(most - counts.begin());
    found.slow_ends.push_back(end);
    std::erase_if(found.slow_links,
                  [&](const EndPair& pair) { return pair.first == end || pair.second == end; });
  }
}

}  // namespace nbodymark
