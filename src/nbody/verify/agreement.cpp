#include "src/nbody/verify/agreement.hpp"

#include <algorithm>
#include <map>

#include "nbodymark/schema/nbody_row.hpp"

namespace nbodymark {
namespace {

std::string describe_loss(const Agreement::Vote& vote, const Poll::Side& rival) {
  const Poll::Side& own = vote.poll->sides()[vote.side];
  std::string text;
  if (vote.tally == &Tallies::checksums) {
    text = fmt::format("the checksum is {}, but {} gave {}; rounding allows a difference of {:.1e}",
                       own.text, rival.witness, rival.text, own.tolerance + rival.tolerance);
  } else if (vote.tally == &Tallies::exact_hashes) {
    text = fmt::format("the exact kernel's state hash is {}, but {} gave {}", own.text,
                       rival.witness, rival.text);
  } else {
    text = fmt::format("the state hash is {}, but {} trial ended in {}", own.text,
                       &rival < &own ? "an earlier" : "a later", rival.text);
  }
  if (rival.votes == own.votes) return text + "; neither has a majority";
  return text + fmt::format(". The rows vote {} to {} {}", rival.votes, own.votes,
                            rival.votes > own.votes
                                ? "for that"
                                : "against that, but its row is already written as ok");
}

}  // namespace

Agreement::Votes Agreement::vote(const Case& shape, const EarlierTrials& resumed,
                                 const CopyResult& result) {
  if (!result.faults.empty()) return {};
  const Preparation& preparation = result.preparation;
  const std::string name = shape.describe();
  const Poll::Side hash{format_hash(result.measurement.state_hash), name};

  Poll& trials = trial_hashes_[name];
  if (trials.sides().empty() && resumed.steps == preparation.steps) {
    for (const auto& [text, rows] : resumed.state_hashes)
      trials.vote({.text = text, .votes = rows, .written_as_right = !resumed.any_wrong});
  }
  const bool is_first_trial = trials.sides().empty();
  Votes votes{{&trials, trials.vote(hash), &Tallies::trial_hashes, is_first_trial}};

  const auto across_cases = [&](Poll& poll, const Poll::Side& ballot, Tally Tallies::* tally) {
    const std::size_t side = poll.vote(ballot);
    votes.push_back({&poll, side, tally, poll.sides().front().witness == name});
  };
  across_cases(checksums_,
               {fmt::to_string(preparation.checksum), name, preparation.checksum,
                preparation.checksum_tolerance},
               &Tallies::checksums);
  if (shape.kernel == ForceKernel::exact)
    across_cases(exact_hashes_[preparation.steps], hash, &Tallies::exact_hashes);
  return votes;
}

bool Agreement::is_open(const Votes& votes) {
  return std::ranges::any_of(votes, [](const Vote& vote) {
    return vote.poll->sides().size() > 1 ||
           (vote.tally == &Tallies::trial_hashes && vote.poll->sides().front().votes == 1);
  });
}

void Agreement::judge(const Votes& votes, CopyResult& result, Tallies& tallies) {
  for (const Vote& vote : votes) {
    if (!vote.is_first) (tallies.*vote.tally).count(vote.side == 0);
    if (const Poll::Side* rival = vote.poll->judge(vote.side))
      result.faults.push_back(describe_loss(vote, *rival));
  }
  for (const Vote& vote : votes) {
    if (result.faults.empty()) vote.poll->note_written_as_right(vote.side);
  }
}

void check_copies_agree(const Case& shape, const std::vector<NbodyRow>& blank_rows,
                        std::vector<CopyResult>& results, Tallies& tallies) {
  std::map<std::string, std::vector<CopyResult*>> by_device;
  for (std::size_t copy = 0; copy < results.size(); ++copy) {
    if (!results[copy].faults.empty()) continue;
    by_device[shape.kernel == ForceKernel::exact ? "" : blank_rows[copy].device].push_back(
        &results[copy]);
  }
  for (const auto& [device, peers] : by_device) {
    if (peers.size() < 2) continue;
    std::map<std::uint64_t, std::size_t> votes;
    for (const CopyResult* peer : peers) ++votes[peer->measurement.state_hash];
    const auto votes_for = [](const auto& entry) { return entry.second; };
    const auto [commonest, most] = *std::ranges::max_element(votes, {}, votes_for);
    const bool tied = std::ranges::count(votes, most, votes_for) > 1;

    for (CopyResult* peer : peers) {
      const std::uint64_t hash = peer->measurement.state_hash;
      if (tallies.copy_hashes.count(!tied && hash == commonest)) continue;
      peer->faults.push_back(
          tied ? fmt::format("the state hash is {}, and the copies do not agree on one; add a copy "
                             "to see which is wrong",
                             format_hash(hash))
               : fmt::format("the state hash is {}, but {} other copies ended in {}",
                             format_hash(hash), most, format_hash(commonest)));
    }
  }
}

}  // namespace nbodymark
