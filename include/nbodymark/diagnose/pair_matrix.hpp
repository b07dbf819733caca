#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace nbodymark {

/// Two endpoints, the lower number first. They are hosts or, in a job on one host, ranks.
using EndPair = std::pair<int, int>;

/// What the slow pairs have in common.
struct PairVerdict {
  double baseline_us = 0;
  std::vector<int> slow_ends;
  std::vector<EndPair> slow_links;  ///< those that no slow end explains
};

/// Messages of at least this size measure bandwidth, and smaller ones measure latency.
inline constexpr std::size_t kLargeMessageBytes = 256 << 10;

/// A link or switch is slow only if it takes this many times as long, which is 85% of the rate.
inline constexpr double kLeastGap = 1.18;

/// The health job times all pairs of this many hosts, and of more only if it is asked to.
inline constexpr int kMostEndsForAllPairs = 8;

/// Prefers a row's median to its mean, because a single stall does not move the median.
inline double pair_time_us(std::optional<double> p50_us, double mean_us) {
  return p50_us.value_or(mean_us);
}

/// The time of one call between each pair of endpoints. Not all pairs need to have been timed.
class PairMatrix {
 public:
  PairMatrix(int ends, std::size_t message_bytes);

  /// A pair that is timed again keeps its best time.
  void add(const EndPair& pair, double time_us);
  /// Infinite for a pair that was not timed.
  [[nodiscard]] double time_us(int a, int b) const;
  /// The median over an endpoint's pairs. It must have at least one.
  [[nodiscard]] double median_us(int end) const { return time_of_end_us(end, 50); }
  [[nodiscard]] std::size_t partners(int end) const { return rows_[end].size(); }

  /// Pairs that share no cable should all be as fast as the best of them. Those that share uplinks
  /// slow each other unevenly, so they are compared with their median.
  enum class Paths { separate, shared };
  [[nodiscard]] std::vector<EndPair> slow_pairs(Paths paths = Paths::separate) const;
  /// Blames an endpoint if at least two of its pairs, and `least_share` of them, are bad, unless
  /// it `is_cleared`.
  [[nodiscard]] PairVerdict blame(std::vector<EndPair> bad, double least_share = 0.75,
                                  const std::vector<bool>& is_cleared = {}) const;

 private:
  struct Entry {
    int partner;
    double time_us;
  };

  [[nodiscard]] std::vector<double> times_without_us(int end) const;
  [[nodiscard]] double time_of_end_us(int end, int percent) const;
  [[nodiscard]] std::vector<bool> lagging_ends() const;

  [[nodiscard]] double gap_limit_us() const;
  [[nodiscard]] double baseline_us() const;
  [[nodiscard]] double gross_limit_us(Paths paths) const;
  [[nodiscard]] double fine_limit_us(const std::vector<bool>& lags) const;

  std::size_t message_bytes_;
  std::vector<std::vector<Entry>> rows_;  ///< by end, each in the order of its partners
};

}  // namespace nbodymark
