#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/schema/nbody_row.hpp"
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

/// The majority votes between one copy's trials with one N and precision. A case's trials vote on
/// its state hash. Between cases each has one vote, however many trials it has had so far.
class Agreement {
 public:
  /// For a trial that passed its own checks, as the next is too.
  void vote(std::size_t case_number, const Case& shape, const CopyResult& result, Tallies& tallies);
  /// For a row that --resume found, before the case's first new trial.
  void add_earlier(std::size_t case_number, const std::string& state_hash);

  [[nodiscard]] bool is_unanimous() const { return is_unanimous_; }

  /// Why the case's trials with that hash are wrong, by the votes so far.
  [[nodiscard]] std::vector<std::string> state_faults(std::size_t case_number,
                                                      const std::string& state_hash) const;
  /// The same for the case's checksum, which its new trials share.
  [[nodiscard]] std::optional<std::string> checksum_fault(std::size_t case_number) const;
  /// The hash that most of the case's trials have, if there is one.
  [[nodiscard]] std::optional<std::string> agreed_hash(std::size_t case_number) const;

 private:
  struct CaseVotes {
    std::string name;
    Poll hashes;
    std::optional<std::size_t> checksum_side;
    std::optional<std::uint64_t> exact_steps;  ///< if its kernel is the exact one
  };

  std::map<std::size_t, CaseVotes> cases_;
  Poll checksums_;
  std::map<std::uint64_t, Poll::Side> first_exact_hashes_;  ///< by steps
  bool is_unanimous_ = true;
};

/// Adds a fault to each copy whose state hash is not the commonest. Makers' estimates of 1/r
/// differ, so only the exact kernel is compared across the devices that `blank_rows` name.
void check_copies_agree(const Case& shape, const std::vector<NbodyRow>& blank_rows,
                        std::vector<CopyResult>& results, Tallies& tallies);

}  // namespace nbodymark
