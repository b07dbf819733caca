#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "nbodymark/nbody/trial.hpp"

namespace nbodymark {

/// How many rows were compared with an earlier one, and how many of those differed.
struct Tally {
  std::size_t compared = 0;
  std::size_t differed = 0;

  /// Returns `agrees`.
  bool count(bool agrees) {
    ++compared;
    differed += agrees ? 0 : 1;
    return agrees;
  }
};

/// The checks between rows. Each row is held against the first of its kind that passed every check.
class Agreement {
 public:
  /// Adds a fault to `result` for each disagreement.
  void check(const Case& shape, const Preparation& preparation, Measurement& result);

  Tally checksums;     ///< between cases with one N and precision
  Tally trial_hashes;  ///< between a case's trials
  Tally exact_hashes;  ///< between cases of the exact kernel, at equal steps

 private:
  struct Base {
    Case shape;
    Preparation preparation;
    std::uint64_t state_hash;
  };
  std::vector<Base> bases_;
};

}  // namespace nbodymark
