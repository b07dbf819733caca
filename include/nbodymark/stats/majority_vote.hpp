#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace nbodymark {

/// A majority vote among results that must be equal.
class MajorityVote {
 public:
  /// Results agree if their texts are equal, or their numbers are within their tolerances' sum.
  struct Side {
    std::string text;
    std::string witness;  ///< the case that gave it first
    double number = NAN;
    double tolerance = 0;
    std::size_t votes = 1;
  };

  /// Returns the index of the side that the result joined.
  std::size_t vote(const Side& result);

  [[nodiscard]] const std::vector<Side>& sides() const { return sides_; }

  /// The side that this one loses to or ties with; null if it has more votes than any other.
  [[nodiscard]] const Side* beaten_by(std::size_t side) const;

 private:
  std::vector<Side> sides_;
};

}  // namespace nbodymark
