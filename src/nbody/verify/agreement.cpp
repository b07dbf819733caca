#include "src/nbody/verify/agreement.hpp"

#include <algorithm>

namespace nbodymark {
namespace {

std::string score(const MajorityVote::Side& own, const MajorityVote::Side& other,
                  std::string_view voters) {
  if (other.votes == own.votes)
    return voters == "copies" ? "; add a copy to see which is wrong" : "; neither has a majority";
  return fmt::format(". The {} vote {} to {} for that", voters, other.votes, own.votes);
}

}  // namespace

void Agreement::add_earlier(const TrialHash& hash) {
  HashVotes& votes = cases_[hash.case_number].hashes[hash.hardware];
  is_unanimous_ &= votes.trials.vote({hash.text}) == 0;
  if (votes.cast.emplace(hash.copy, hash.text).second) votes.copies.vote({hash.text});
  votes.first_hashes.try_emplace(hash.copy, hash.text);
}

void Agreement::vote(const TrialHash& hash, const Case& shape, const Preparation& preparation,
                     Tallies& tallies) {
  CaseVotes& own = cases_[hash.case_number];
  if (own.name.empty()) own.name = shape.describe();
  const std::map<std::size_t, std::string>& firsts = own.hashes[hash.hardware].first_hashes;
  if (firsts.contains(hash.copy)) tallies.trial_hashes.count(firsts.at(hash.copy) == hash.text);
  if (!firsts.empty() && firsts.begin()->first != hash.copy)
    tallies.copy_hashes.count(firsts.begin()->second == hash.text);
  add_earlier(hash);

  if (!own.checksum_sides.contains(hash.copy)) {
    own.checksum_sides[hash.copy] =
        checksums_.vote({fmt::to_string(preparation.checksum), own.name, preparation.checksum,
                         preparation.checksum_tolerance});
  }
  is_unanimous_ &= checksums_.sides().size() == 1;
  if (checksums_.sides().front().witness != own.name)
    tallies.checksums.count(own.checksum_sides.at(hash.copy) == 0);

  if (shape.kernel != ForceKernel::exact) return;
  own.exact_steps = preparation.steps;
  const MajorityVote::Side& first =
      first_exact_hashes_.try_emplace(preparation.steps, MajorityVote::Side{hash.text, own.name})
          .first->second;
  if (first.witness != own.name)
    is_unanimous_ &= tallies.exact_hashes.count(first.text == hash.text);
}

std::optional<std::string> Agreement::agreed_hash(std::size_t case_number) const {
  if (!cases_.contains(case_number)) return std::nullopt;
  const auto& by_hardware = cases_.at(case_number).hashes;
  const MajorityVote& vote = std::ranges::min_element(by_hardware, {}, [](const auto& entry) {
                               return entry.second.first_hashes.begin()->first;
                             })->second.deciding();
  const auto leader = std::ranges::max_element(vote.sides(), {}, &MajorityVote::Side::votes);
  if (vote.beaten_by(leader - vote.sides().begin()) != nullptr) return std::nullopt;
  return leader->text;
}

std::vector<std::string> Agreement::state_faults(const TrialHash& hash) const {
  constexpr const char* kUnconfirmed = "no correct trial has its state hash";
  const auto& [case_number, copy, hardware, state_hash] = hash;
  if (!cases_.contains(case_number) || !cases_.at(case_number).hashes.contains(hardware))
    return {kUnconfirmed};
  const CaseVotes& own = cases_.at(case_number);
  const HashVotes& peers = own.hashes.at(hardware);
  const std::vector<MajorityVote::Side>& sides = peers.deciding().sides();
  const auto side = std::ranges::find(sides, state_hash, &MajorityVote::Side::text);
  if (side == sides.end()) return {kUnconfirmed};
  if (const MajorityVote::Side* other = peers.deciding().beaten_by(side - sides.begin())) {
    const char* trial = other < &*side ? "an earlier trial" : "a later trial";
    return {fmt::format("the state hash is {}, but {} ended in {}{}", state_hash,
                        peers.has_copies() ? "another copy" : trial, other->text,
                        score(*side, *other, peers.has_copies() ? "copies" : "trials"))};
  }
  if (!own.exact_steps) return {};

  MajorityVote exact;
  exact.vote({state_hash, own.name});
  for (const auto& [number, votes] : cases_) {
    if (number == case_number || votes.exact_steps != own.exact_steps) continue;
    if (const auto agreed = agreed_hash(number)) exact.vote({*agreed, votes.name});
  }
  const MajorityVote::Side* other = exact.beaten_by(0);
  if (other == nullptr) return {};
  return {fmt::format("the exact kernel's state hash is {}, but {} gave {}{}", state_hash,
                      other->witness, other->text, score(exact.sides().front(), *other, "cases"))};
}

std::optional<std::string> Agreement::checksum_fault(const TrialHash& hash) const {
  const std::size_t side = cases_.at(hash.case_number).checksum_sides.at(hash.copy);
  const MajorityVote::Side* other = checksums_.beaten_by(side);
  if (other == nullptr) return std::nullopt;
  const MajorityVote::Side& own = checksums_.sides()[side];
  return fmt::format("the checksum is {}, but {} gave {}; rounding allows a difference of {:.1e}{}",
                     own.text, other->witness, other->text, own.tolerance + other->tolerance,
                     score(own, *other, "cases"));
}

}  // namespace nbodymark
