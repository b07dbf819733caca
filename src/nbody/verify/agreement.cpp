#include "src/nbody/verify/agreement.hpp"

#include <algorithm>
#include <map>

#include "nbodymark/schema/nbody_row.hpp"

namespace nbodymark {

void Agreement::check(const Case& shape, const EarlierTrials& resumed, CopyResult& result,
                      Tallies& tallies) {
  const Preparation& preparation = result.preparation;
  const std::uint64_t hash = result.measurement.state_hash;
  std::erase_if(bases_, [&](const Base& base) {
    return base.shape.bodies != shape.bodies || base.shape.precision != shape.precision;
  });

  if (!std::isfinite(preparation.checksum))
    result.faults.emplace_back("the checksum is not finite");
  if (!bases_.empty() && bases_.front().shape != shape) {
    const Base& base = bases_.front();
    const double allowed = preparation.checksum_tolerance + base.preparation.checksum_tolerance;
    if (!tallies.checksums.count(std::abs(preparation.checksum - base.preparation.checksum) <=
                                 allowed)) {
      result.faults.push_back(fmt::format(
          "the checksum is {}, but {} gave {}; rounding allows a difference of {:.1e}",
          preparation.checksum, base.shape.describe(), base.preparation.checksum, allowed));
    }
  }

  const auto earlier = std::ranges::find(bases_, shape, &Base::shape);
  std::string expected = resumed.steps == preparation.steps ? resumed.state_hash : "";
  if (earlier != bases_.end()) expected = format_hash(earlier->state_hash);
  if (!expected.empty() && !tallies.trial_hashes.count(format_hash(hash) == expected)) {
    result.faults.push_back(fmt::format(
        "the state hash is {}, but an earlier trial ended in {}; one of the two was corrupted",
        format_hash(hash), expected));
  }

  const auto exact = std::ranges::find_if(bases_, [&](const Base& base) {
    return base.shape.kernel == ForceKernel::exact && base.preparation.steps == preparation.steps;
  });
  if (shape.kernel == ForceKernel::exact && exact != bases_.end() && exact != earlier &&
      !tallies.exact_hashes.count(hash == exact->state_hash)) {
    result.faults.push_back(fmt::format("the exact kernel's state hash is {}, but {} gave {}",
                                        format_hash(hash), exact->shape.describe(),
                                        format_hash(exact->state_hash)));
  }

  if (result.faults.empty() && earlier == bases_.end()) {
    bases_.push_back({shape, preparation, hash});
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
