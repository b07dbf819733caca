// When a later run clears a finding of the inventory.

#include <algorithm>

#include "src/diagnose/inventory.hpp"

namespace nbodymark::inventory {

void LaterInventories::add(const Evidence& run, const Diagnosis& diagnosis) {
  Run& own = runs_.emplace_back();
  for (Host& host : hosts_of(run)) {
    const std::string name(real_host(host.name));
    own.hosts.try_emplace(name, std::move(host));
  }
  for (const auto& [check, has_rows] : run.has_rows) own.checks.insert(check);
  for (const Finding& found : diagnosis.findings) {
    if (found.check == "inventory")
      own.findings.insert({std::string(real_host(found.host)), found.part, found.metric});
  }
}

bool LaterInventories::Run::clears(const Finding& finding, const std::string& name,
                                   const Diagnosis& earlier) const {
  const auto found = hosts.find(std::string(real_host(name)));
  if (found == hosts.end()) return false;
  const Host& host = found->second;
  const Name item = finding.metric;
  if (item.empty()) return true;  // the host had no inventory then
  if (must_match_peers(item)) {
    // The later run may have had no peers, or only hosts with the same fault.
    const Number amount = amount_of(reading_of(host.start, {finding.part, item}));
    return amount && !is_less(item, *amount, finding.baseline.value_or(0));
  }
  if (item == kState) return host.start.contains({finding.part, item});
  if (is_counter(item) || item == kThrottleReasons) {
    // Errors and heat come with the load.
    return host.end.contains({finding.part, item}) &&
           std::ranges::all_of(earlier.distributions, [&](const Distribution& work) {
             return checks.contains(work.members.front().check);
           });
  }
  return std::ranges::any_of(host.end, [&](const auto& one) { return one.first.second == item; });
}

bool LaterInventories::supersede(const Finding& finding, const Diagnosis& earlier) const {
  return std::ranges::any_of(runs_, [&](const Run& run) {
    if (run.findings.contains({std::string(real_host(finding.host)), finding.part, finding.metric}))
      return true;
    if (finding.scope != Scope::cluster) return run.clears(finding, finding.host, earlier);
    return 2 * std::ranges::count_if(
                   earlier.hosts,
                   [&](const std::string& host) { return run.clears(finding, host, earlier); }) >
           std::ssize(earlier.hosts);
  });
}

}  // namespace nbodymark::inventory
