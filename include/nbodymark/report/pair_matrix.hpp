#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace nbodymark {

/// Two ends, which are hosts or else the ranks of one host; the lower number first.
using EndPair = std::pair<int, int>;

/// What the slow pairs have in common.
struct PairVerdict {
  double usual_us = 0;
  std::vector<int> slow_ends;
  std::vector<EndPair> slow_links;  ///< those that no slow end explains
};

/// A row counts with its median call, where it has one, which a lone stall does not move.
inline double pair_time_us(std::optional<double> p50_us, double mean_us) {
  return p50_us.value_or(mean_us);
}

/// The times of one call between every two ends.
class PairMatrix {
 public:
  PairMatrix(int ends, std::size_t message_bytes);

  /// A pair that is timed again keeps its best time.
  void add(const EndPair& pair, double time_us);
  [[nodiscard]] double time_us(int a, int b) const { return times_us_[a * ends_ + b]; }
  /// Over the pairs of one end.
  [[nodiscard]] double median_us(int end) const;

  /// These pass over the pairs that have no time.
  [[nodiscard]] std::vector<EndPair> slow_pairs() const;
  [[nodiscard]] PairVerdict verdict() const;

 private:
  [[nodiscard]] double usual_us() const;

  int ends_;
  std::size_t message_bytes_;
  std::vector<double> times_us_;
};

}  // namespace nbodymark
