#include "nbodymark/collective/pair_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {

int tournament_rounds(int ends) { return ends - 1 + ends % 2; }

std::vector<EndPair> tournament_round(int ends, int round) {
  // An odd number of ends stand in a circle, and those at equal distances from one of them meet.
  // That one rests, or meets the end that is left over.
  const int circle = tournament_rounds(ends);
  std::vector<EndPair> pairs;
  if (circle < ends) pairs.emplace_back(round, circle);
  for (int distance = 1; 2 * distance < circle; ++distance) {
    const int ahead = (round + distance) % circle;
    const int behind = (round + circle - distance) % circle;
    pairs.emplace_back(std::min(ahead, behind), std::max(ahead, behind));
  }
  return pairs;
}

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
    if (other != end) times.push_back(time_us(end, other));
  }
  return median(times);
}

/// Not the median: one slow host of three is in two pairs of three.
double PairMatrix::usual_us() const {
  std::vector<double> times;
  for (int a = 0; a < ends_; ++a) {
    for (int b = a + 1; b < ends_; ++b) times.push_back(time_us(a, b));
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
      if (time_us(a, b) > limit_us) slow.emplace_back(a, b);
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
