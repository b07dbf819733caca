#include "src/diagnose/inventory.hpp"

#include <algorithm>

#include "nbodymark/core/host_list.hpp"

namespace nbodymark {
namespace inventory {

Hosts hosts_of(const Evidence& evidence) {
  std::map<int, Host> by_name;
  for (const InventoryReading& row : evidence.inventory) {
    Host& host = by_name[row.subject.first];
    (row.trial > 1 ? host.end : host.start)[{evidence.names[row.subject.second], row.item}] =
        row.reading;
  }
  Hosts hosts;
  for (auto& [name, host] : by_name) {
    host.name = evidence.host(name);
    hosts.push_back(std::move(host));
  }
  std::ranges::sort(hosts, is_host_before, &Host::name);
  return hosts;
}

Name reading_of(const Trial& trial, Key key) {
  const auto found = trial.find(key);
  return found == trial.end() ? "" : found->second;
}

Number amount_of(Name reading) { return parse_number(reading.substr(0, reading.find(' '))); }

std::string label_of(Key key) {
  return fmt::format("{}{}{}", key.first, key.first.empty() ? "" : ": ", key.second);
}

Finding finding_of(const Host& host, Key key, HealthVerdict verdict, std::string cause) {
  return {.check = "inventory",
          .host = host.name,
          .part = std::string(key.first),
          .verdict = verdict,
          .metric = std::string(key.second),
          .cause = std::move(cause)};
}

void blame_hosts_or_cluster(std::vector<Finding> findings, const Hosts& hosts,
                            Diagnosis& diagnosis) {
  std::set<std::string_view> blamed;
  for (const Finding& found : findings) blamed.insert(real_host(found.host));
  if (const std::size_t count = blamed.size(); count > 1 && 2 * count > hosts.size()) {
    findings.resize(1);
    Finding& found = findings.front();
    found.cause = fmt::format("on {} of {} hosts, such as {}, {}", count, hosts.size(), found.host,
                              found.cause);
    found.scope = Scope::cluster;
    found.host = found.part = "";
  }
  std::ranges::move(findings, std::back_inserter(diagnosis.findings));
}

}  // namespace inventory

void judge_inventory(const Evidence& evidence, Diagnosis& diagnosis) {
  const inventory::Hosts hosts = inventory::hosts_of(evidence);
  if (hosts.empty()) return;
  compare_hosts(hosts, evidence.ranks_stand_in, diagnosis);
  judge_errors(hosts, evidence.incompleteness.empty() && evidence.presence.empty(), diagnosis);
  judge_clocks(hosts, diagnosis);
  if (!evidence.ranks_stand_in) judge_traffic(evidence, hosts, diagnosis);
}

}  // namespace nbodymark
