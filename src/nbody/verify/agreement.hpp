#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "nbodymark/schema/nbody_row.hpp"
#include "src/nbody/results/resume.hpp"
#include "src/nbody/run/trial.hpp"

namespace nbodymark {

/// One copy's trial, as the root learns of it.
struct CopyResult {
  Preparation preparation;
  Measurement measurement;
  std::vector<std::string> faults;
};

/// How many rows were compared with another, and how many of those differed.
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

struct Tallies {
  Tally checksums;     ///< between cases with one N and precision
  Tally trial_hashes;  ///< between a case's trials
  Tally exact_hashes;  ///< between cases of the exact kernel, at equal steps
  Tally copy_hashes;   ///< between the copies of --each
};

/// The checks between one copy's rows. Each is held against the first of its kind that passed every
/// check.
class Agreement {
 public:
  /// Adds a fault to `result` for each disagreement. `resumed` is what the file held of the case.
  void check(const Case& shape, const EarlierTrials& resumed, CopyResult& result, Tallies& tallies);

 private:
  struct Base {
    Case shape;
    Preparation preparation;
    std::uint64_t state_hash;
  };

  std::vector<Base> bases_;
};

/// Adds a fault to each copy whose state hash is not the commonest. Makers' estimates of 1/r
/// differ, so only the exact kernel is compared across the devices that `blank_rows` name.
void check_copies_agree(const Case& shape, const std::vector<NbodyRow>& blank_rows,
                        std::vector<CopyResult>& results, Tallies& tallies);

}  // namespace nbodymark
