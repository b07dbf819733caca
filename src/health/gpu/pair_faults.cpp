#include "src/health/gpu/pair_faults.hpp"

#include <set>
#include <utility>

namespace nbodymark {

PairFaults assign_faults(const std::vector<PairOutcome>& outcomes) {
  std::set<int> passed;
  for (const auto& [one, other, fault] : outcomes) {
    if (fault.empty()) passed.insert({one, other});
  }
  PairFaults faults;
  std::map<int, std::set<int>> witnesses;
  for (const auto& [one, other, fault] : outcomes) {
    if (passed.contains(one) == passed.contains(other)) continue;
    const auto [suspect, witness] =
        passed.contains(one) ? std::pair(other, one) : std::pair(one, other);
    witnesses[suspect].insert(witness);
    if (witnesses[suspect].size() > 1) faults.culprits.emplace(suspect, fault);
  }
  for (const PairOutcome& outcome : outcomes) {
    if (!outcome.fault.empty() && !faults.culprits.contains(outcome.one) &&
        !faults.culprits.contains(outcome.other))
      faults.unexplained.push_back(outcome);
  }
  return faults;
}

}  // namespace nbodymark
