#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace nbodymark {

/// Rows that must hold one value, and vote on it.
class Poll {
 public:
  /// Rows agree if their texts are equal, or their numbers are within their tolerances' sum.
  struct Side {
    std::string text;
    std::string witness;  ///< the case that gave it first
    double number = NAN;
    double tolerance = 0;
    std::size_t votes = 1;
    bool written_as_right = false;
  };

  /// Returns the side that it joined.
  std::size_t vote(const Side& ballot);

  [[nodiscard]] const std::vector<Side>& sides() const { return sides_; }

  /// For a row about to be written, the side that it loses to; null if it passes. It passes with
  /// more votes than any other side. A written row cannot be changed, so if one is outvoted and no
  /// row has failed yet, this one does, and the file shows the dispute.
  const Side* judge(std::size_t side);
  void note_written_as_right(std::size_t side) { sides_.at(side).written_as_right = true; }

 private:
  std::vector<Side> sides_;
  bool any_failed_ = false;
};

}  // namespace nbodymark
