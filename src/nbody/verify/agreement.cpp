#include "src/nbody/verify/agreement.hpp"

#include <algorithm>
#include <map>

#include "nbodymark/schema/nbody_row.hpp"

namespace nbodymark {
namespace {

std::string score(const Poll::Side& own, const Poll::Side& other, std::string_view voters) {
  if (other.votes == own.votes) return "; neither has a majority";
  return fmt::format(". The {} vote {} to {} for that", voters, other.votes, own.votes);
}

}  // namespace

void Agreement::add_earlier(std::size_t case_number, const std::string& state_hash) {
  is_unanimous_ &= cases_[case_number].hashes.vote({state_hash}) == 0;
}

void Agreement::vote(std::size_t case_number, const Case& shape, const CopyResult& result,
                     Tallies& tallies) {
  const Preparation& preparation = result.preparation;
  CaseVotes& own = cases_[case_number];
  own.name = shape.describe();
  const Poll::Side hash{format_hash(result.measurement.state_hash), own.name};

  const bool is_first_trial = own.hashes.sides().empty();
  const bool is_as_first = own.hashes.vote(hash) == 0;
  if (!is_first_trial) is_unanimous_ &= tallies.trial_hashes.count(is_as_first);

  if (!own.checksum_side) {
    own.checksum_side = checksums_.vote({fmt::to_string(preparation.checksum), own.name,
                                         preparation.checksum, preparation.checksum_tolerance});
  }
  if (checksums_.sides().front().witness != own.name)
    is_unanimous_ &= tallies.checksums.count(own.checksum_side == 0U);

  if (shape.kernel != ForceKernel::exact) return;
  own.exact_steps = preparation.steps;
  const Poll::Side& first = first_exact_hashes_.try_emplace(preparation.steps, hash).first->second;
  if (first.witness != own.name)
    is_unanimous_ &= tallies.exact_hashes.count(first.text == hash.text);
}

std::optional<std::string> Agreement::agreed_hash(std::size_t case_number) const {
  if (!cases_.contains(case_number)) return std::nullopt;
  const Poll& poll = cases_.at(case_number).hashes;
  const auto leader = std::ranges::max_element(poll.sides(), {}, &Poll::Side::votes);
  if (poll.beaten_by(leader - poll.sides().begin()) != nullptr) return std::nullopt;
  return leader->text;
}

std::vector<std::string> Agreement::state_faults(std::size_t case_number,
                                                 const std::string& state_hash) const {
  constexpr const char* kUnconfirmed = "no right trial has its state hash";
  if (!cases_.contains(case_number)) return {kUnconfirmed};
  const CaseVotes& own = cases_.at(case_number);
  const std::vector<Poll::Side>& sides = own.hashes.sides();
  const auto side = std::ranges::find(sides, state_hash, &Poll::Side::text);
  if (side == sides.end()) return {kUnconfirmed};
  if (const Poll::Side* other = own.hashes.beaten_by(side - sides.begin())) {
    return {fmt::format("the state hash is {}, but {} trial ended in {}{}", state_hash,
                        other < &*side ? "an earlier" : "a later", other->text,
                        score(*side, *other, "trials"))};
  }
  if (!own.exact_steps) return {};

  Poll exact;
  exact.vote({state_hash, own.name});
  for (const auto& [number, votes] : cases_) {
    if (number == case_number || votes.exact_steps != own.exact_steps) continue;
    if (const auto hash = agreed_hash(number)) exact.vote({*hash, votes.name});
  }
  const Poll::Side* other = exact.beaten_by(0);
  if (other == nullptr) return {};
  return {fmt::format("the exact kernel's state hash is {}, but {} gave {}{}", state_hash,
                      other->witness, other->text, score(exact.sides().front(), *other, "cases"))};
}

std::optional<std::string> Agreement::checksum_fault(std::size_t case_number) const {
  const std::size_t side = cases_.at(case_number).checksum_side.value();
  const Poll::Side* other = checksums_.beaten_by(side);
  if (other == nullptr) return std::nullopt;
  const Poll::Side& own = checksums_.sides()[side];
  return fmt::format("the checksum is {}, but {} gave {}; rounding allows a difference of {:.1e}{}",
                     own.text, other->witness, other->text, own.tolerance + other->tolerance,
                     score(own, *other, "cases"));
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
