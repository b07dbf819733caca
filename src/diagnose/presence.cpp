// Which hosts a run had, and which of them lack rows.

#include "src/diagnose/presence.hpp"

#include <algorithm>
#include <fstream>

#include "nbodymark/core/text.hpp"
#include "nbodymark/diagnose/heartbeat_file.hpp"
#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

using Hosts = std::set<std::string>;

Hosts hosts_with(const Evidence& evidence, const std::vector<bool>& has_rows) {
  Hosts hosts;
  for (int name = 0; name < std::ssize(has_rows); ++name) {
    if (has_rows[name]) hosts.insert(evidence.host(name));
  }
  return hosts;
}

Hosts expected_hosts(const Evidence& evidence) {
  Hosts hosts;
  for (const auto& [check, has_rows] : evidence.has_rows)
    hosts.merge(hosts_with(evidence, has_rows));
  for (const auto& [name, spoke] : evidence.presence) hosts.insert(evidence.host(name));
  const bool has_ranks =
      std::ranges::any_of(hosts, [](const std::string& host) { return real_host(host) != host; });
  for (const HostRecord& host : evidence.recorded_hosts) {
    if (!has_ranks) hosts.insert(host.name);
    for (const auto& [rank, cpus] : host.binding) {
      if (has_ranks) hosts.insert(fmt::format("{}:{}", host.name, rank));
    }
  }
  return hosts;
}

void add_missing(const std::string& check, const std::string& host, std::string cause,
                 Diagnosis& diagnosis) {
  diagnosis.findings.push_back(
      {.check = check, .host = host, .verdict = HealthVerdict::missing, .cause = std::move(cause)});
}

/// By host, how many of its parts have a value.
std::map<std::string, double> count_parts(const Evidence& evidence, const HostSeries& series) {
  std::vector<std::set<int>> parts(evidence.names.size());
  for (const Sample& sample : series.samples) {
    const auto [first, second] = sample.subject;
    parts[first].insert(series.check == "links" ? 0 : second);
    if (series.check == "links") parts[second].insert(0);
  }
  std::map<std::string, double> counts;
  for (int name = 0; name < std::ssize(parts); ++name) {
    if (!parts[name].empty()) counts[evidence.host(name)] = static_cast<double>(parts[name].size());
  }
  return counts;
}

/// A GPU that has fallen off the bus, or cores that are offline, leave no row to be slow in.
void find_lost_parts(const Evidence& evidence, Diagnosis& diagnosis) {
  std::map<std::pair<std::string, std::string>, Hosts> peers;  // by check and device
  for (const HostSeries& series : evidence.series)
    peers[{series.check, series.device}].merge(hosts_with(evidence, series.has_rows));
  // Wrong rows give no values either.
  std::set<std::pair<std::string, std::string>> named;
  for (const auto& [check, subjects] : evidence.wrong) {
    for (const auto& [first, second] : subjects) {
      named.insert({check, evidence.host(first)});
      if (check == "links") named.insert({check, evidence.host(second)});
    }
  }
  for (const HostSeries& series : evidence.series) {
    // Ranks that stand in for hosts need not have equal shares.
    if (series.metric == nullptr || series.samples.empty() || evidence.ranks_stand_in) continue;
    std::map<std::string, double> counts = count_parts(evidence, series);
    const Hosts& alike = peers[{series.check, series.device}];
    std::vector<double> all;
    for (const std::string& host : alike) all.push_back(counts[host]);
    const double expected = percentile(all, 26);  // three quarters have as many
    for (const std::string& host : alike) {
      if (counts[host] >= expected || !named.insert({series.check, host}).second) continue;
      add_missing(series.check, host,
                  counts[host] > 0 ? fmt::format("{} of its parts ran, and {} on its peers",
                                                 counts[host], expected)
                                   : "unlike its peers, it has no value for " + series.title,
                  diagnosis);
    }
  }
}

/// Whether Slurm knows the host by this name.
bool is_node(const Evidence& evidence, std::string_view host, const std::string& node) {
  const auto record = std::ranges::find(evidence.recorded_hosts, host, &HostRecord::name);
  if (record != evidence.recorded_hosts.end() && !record->slurm_name.empty())
    return record->slurm_name == node;
  return host == node || host.substr(0, host.find('.')) == node;
}

}  // namespace

void add_heartbeats(const std::filesystem::path& output, Evidence& evidence) {
  const std::filesystem::path folder = heartbeat_folder(output, evidence.run_id);
  std::map<std::string, bool> survivors;
  if (!evidence.incompleteness.empty()) survivors = read_survivors(folder);
  std::ifstream lost_nodes(folder / kLostNodesFile);
  if (survivors.empty() && !lost_nodes) return;

  for (const auto& [host, lived] : survivors) evidence.presence[evidence.number_of(host)] = lived;
  const Hosts hosts = expected_hosts(evidence);
  // A host that could leave no heartbeat is not known to be dead.
  for (const std::string& host : hosts)
    evidence.presence.try_emplace(evidence.number_of(host), true);
  for (std::string node; lost_nodes >> node;) {
    for (const std::string& host : hosts) {
      if (is_node(evidence, real_host(host), node))
        evidence.presence[evidence.number_of(host)] = false;
    }
  }
}

void judge_presence(const Evidence& evidence, Diagnosis& diagnosis) {
  const Hosts hosts = expected_hosts(evidence);
  diagnosis.hosts.insert(diagnosis.hosts.end(), hosts.begin(), hosts.end());
  if (!evidence.presence.empty()) {
    // All the hosts that waited for a silent one lack rows too, so only these tell.
    Hosts spoke;
    for (const auto& [name, is_there] : evidence.presence) {
      if (is_there) spoke.insert(evidence.host(name));
    }
    const bool any_spoke = !spoke.empty();
    for (const std::string& host : hosts) {
      const auto name = evidence.number_of_name.find(host);
      const bool has_row =
          name != evidence.number_of_name.end() && evidence.presence.contains(name->second);
      if (!spoke.contains(host) && (any_spoke || has_row))
        add_missing("presence", host, "it fell silent: it hung, died or was cut off", diagnosis);
    }
    return;
  }
  for (const auto& [check, has_rows] : evidence.has_rows) {
    const Hosts measured = hosts_with(evidence, has_rows);
    if (2 * measured.size() < hosts.size() && check != "gpu" && !evidence.incompleteness.empty())
      continue;
    // Of an odd number of hosts, one rests in each round of pairs.
    const bool one_rested = check == "links" && measured.size() + 1 == hosts.size() &&
                            hosts.size() % 2 == 1 &&
                            2 * evidence.timed_pairs().size() <= hosts.size();
    if (measured.empty() || one_rested) continue;
    for (const std::string& host : hosts) {
      const auto record = std::ranges::find(evidence.recorded_hosts, host, &HostRecord::name);
      const bool has_gpu = record != evidence.recorded_hosts.end() && !record->gpus.empty();
      if (!measured.contains(host) && (check != "gpu" || has_gpu))
        add_missing(check, host, "it lacks the rows that the others have", diagnosis);
    }
  }
  if (evidence.incompleteness.empty()) find_lost_parts(evidence, diagnosis);
}

}  // namespace nbodymark
