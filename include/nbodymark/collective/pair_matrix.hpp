#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace nbodymark {

/// Two ends, which are hosts or else the ranks of one host; the lower number first.
using EndPair = std::pair<int, int>;

/// A round-robin tournament: every pair once, in rounds where no end plays twice.
int tournament_rounds(int ends);
std::vector<EndPair> tournament_round(int ends, int round);

/// What the slow pairs have in common.
struct PairVerdict {
  double usual_us = 0;
  std::vector<int> slow_ends;
  std::vector<EndPair> slow_links;  ///< those that no slow end explains
};

/// The times of one call between every two ends.
class PairMatrix {
 public:
  PairMatrix(int ends, std::size_t message_bytes);

  /// A pair that is timed again keeps its best time.
  void add(const EndPair& pair, double time_us);
  [[nodiscard]] double time_us(int a, int b) const { return times_us_[a * ends_ + b]; }
  /// Over the pairs of one end.
  [[nodiscard]] double median_us(int end) const;

  /// These need every pair's time.
  [[nodiscard]] std::vector<EndPair> slow_pairs() const;
  [[nodiscard]] PairVerdict verdict() const;

 private:
  [[nodiscard]] double usual_us() const;

  int ends_;
  std::size_t message_bytes_;
  std::vector<double> times_us_;
};

/// The matrix, if it fits a terminal, and the verdict. `noun` is "host" or "rank".
std::string format_pair_matrix(const PairMatrix& matrix, const std::vector<std::string>& names,
                               const std::string& noun);

}  // namespace nbodymark
