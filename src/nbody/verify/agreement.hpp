#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "nbodymark/schema/nbody_row.hpp"
#include "src/nbody/results/resume.hpp"
#include "src/nbody/run/trial.hpp"
#include "src/nbody/verify/poll.hpp"

namespace nbodymark {

/// One copy's trial, as the root learns of it.
struct CopyResult {
  Preparation preparation;
  Measurement measurement;
  std::vector<std::string> faults;
};

/// How many rows were compared with the first, and how many of those differed.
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

/// The checks between one copy's rows with one N and precision. The majority is right.
class Agreement {
 public:
  /// One row's vote in one poll.
  struct Vote {
    Poll* poll;
    std::size_t side;
    Tally Tallies::* tally;
    bool is_first;  ///< it has nothing earlier to be compared with
  };
  using Votes = std::vector<Vote>;

  /// `resumed` is what the file held of the case. A row that is already wrong has no vote.
  Votes vote(const Case& shape, const EarlierTrials& resumed, const CopyResult& result);

  /// Whether the row may yet turn out either way: it is its case's only one, or rows differ.
  static bool is_open(const Votes& votes);

  /// Adds a fault to `result` for each poll that it loses by the votes so far.
  static void judge(const Votes& votes, CopyResult& result, Tallies& tallies);

 private:
  Poll checksums_;
  std::map<std::string, Poll> trial_hashes_;    ///< by case
  std::map<std::uint64_t, Poll> exact_hashes_;  ///< by steps
};

/// Adds a fault to each copy whose state hash is not the commonest. Makers' estimates of 1/r
/// differ, so only the exact kernel is compared across the devices that `blank_rows` name.
void check_copies_agree(const Case& shape, const std::vector<NbodyRow>& blank_rows,
                        std::vector<CopyResult>& results, Tallies& tallies);

}  // namespace nbodymark
