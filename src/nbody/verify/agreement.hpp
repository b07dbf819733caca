#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "nbodymark/stats/majority_vote.hpp"
#include "src/nbody/run/trial.hpp"

namespace nbodymark {

/// One copy's trial, as the root learns of it.
struct CopyResult {
  Preparation preparation;
  Measurement measurement;
  std::vector<std::string> faults;
  bool is_absent = false;  ///< its GPU has failed, so it has no measurement and gets no row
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

/// The state hash of one trial of one copy.
struct TrialHash {
  std::size_t case_number;
  std::size_t copy;
  /// Vendors' estimates of 1/r differ, so only copies on the same hardware are compared. It is
  /// empty for the exact kernel.
  std::string hardware;
  std::string text;
};

/// The majority votes between the trials with one N and precision. A case's copies vote on its
/// state hash, or its trials if it has one copy. Copies and cases have one vote each, however many
/// trials they have had so far.
class Agreement {
 public:
  /// This and add_earlier() take only trials that passed their own checks.
  void vote(const TrialHash& hash, const Case& shape, const Preparation& preparation,
            Tallies& tallies);
  /// Adds a row that --resume found. Call it before the case's first new trial.
  void add_earlier(const TrialHash& hash);

  [[nodiscard]] bool is_unanimous() const { return is_unanimous_; }

  /// Why the trials with that hash are wrong, by the votes so far.
  [[nodiscard]] std::vector<std::string> state_faults(const TrialHash& hash) const;
  /// The same for the checksum, which the copy's new trials of the case share.
  [[nodiscard]] std::optional<std::string> checksum_fault(const TrialHash& hash) const;
  /// The hash that wins among the first copy of the case and its peers, if one does.
  [[nodiscard]] std::optional<std::string> agreed_hash(std::size_t case_number) const;

 private:
  struct HashVotes {
    [[nodiscard]] bool has_copies() const { return first_hashes.size() > 1; }
    [[nodiscard]] const MajorityVote& deciding() const { return has_copies() ? copies : trials; }

    MajorityVote trials;
    MajorityVote copies;  ///< a copy votes once for each hash that it has had
    std::set<std::pair<std::size_t, std::string>> cast;
    std::map<std::size_t, std::string> first_hashes;  ///< by copy
  };

  struct CaseVotes {
    std::string name;
    std::map<std::string, HashVotes> hashes;            ///< by hardware
    std::map<std::size_t, std::size_t> checksum_sides;  ///< by copy
    std::optional<std::uint64_t> exact_steps;           ///< if its kernel is the exact one
  };

  std::map<std::size_t, CaseVotes> cases_;
  MajorityVote checksums_;
  std::map<std::uint64_t, MajorityVote::Side> first_exact_hashes_;  ///< by steps
  bool is_unanimous_ = true;
};

}  // namespace nbodymark
