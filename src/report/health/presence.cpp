// Which hosts a launch had, and which of them lack rows.

#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/report/health/launch.hpp"

namespace nbodymark {
namespace {

using Hosts = std::set<std::string>;

Hosts hosts_with(const Launch& launch, const std::vector<bool>& has_rows) {
  Hosts hosts;
  for (int name = 0; name < std::ssize(has_rows); ++name) {
    if (has_rows[name]) hosts.insert(launch.host(name));
  }
  return hosts;
}

Hosts expected_hosts(const Launch& launch) {
  Hosts hosts;
  for (const auto& [check, has_rows] : launch.has_rows) hosts.merge(hosts_with(launch, has_rows));
  for (const auto& [name, spoke] : launch.presence) hosts.insert(launch.host(name));
  const bool has_ranks =
      std::ranges::any_of(hosts, [](const std::string& host) { return real_host(host) != host; });
  for (const HostRecord& host : launch.recorded_hosts) {
    if (!has_ranks) hosts.insert(host.name);
    for (const auto& [rank, cpus] : host.binding) {
      if (has_ranks) hosts.insert(fmt::format("{}:{}", host.name, rank));
    }
  }
  return hosts;
}

/// Of an odd number of hosts, one rests in each round.
bool has_one_round_of_pairs(const Launch& launch, std::size_t hosts) {
  std::set<Subject> pairs;
  for (const HostSeries& series : launch.series) {
    for (const Sample& sample : series.samples) {
      if (series.check == "links" && pairs.insert(sample.subject).second &&
          2 * pairs.size() > hosts)
        return false;
    }
  }
  return hosts % 2 == 1;
}

void add_missing(const std::string& check, const std::string& host, std::string cause,
                 Health& health) {
  health.findings.push_back(
      {.check = check, .host = host, .verdict = HealthVerdict::missing, .cause = std::move(cause)});
}

/// By host, how many of its parts have the figure.
std::map<std::string, double> count_parts(const Launch& launch, const HostSeries& series) {
  std::vector<std::set<int>> parts(launch.names.size());
  for (const Sample& sample : series.samples) {
    const auto [first, second] = sample.subject;
    parts[first].insert(series.check == "links" ? 0 : second);
    if (series.check == "links") parts[second].insert(0);
  }
  std::map<std::string, double> counts;
  for (int name = 0; name < std::ssize(parts); ++name) {
    if (!parts[name].empty()) counts[launch.host(name)] = static_cast<double>(parts[name].size());
  }
  return counts;
}

/// A GPU that has fallen off the bus, or cores that are offline, leave no row to be slow in.
void find_lost_parts(const Launch& launch, Health& health) {
  std::map<std::pair<std::string, std::string>, Hosts> peers;  // by check and device
  for (const HostSeries& series : launch.series)
    peers[{series.check, series.device}].merge(hosts_with(launch, series.has_rows));
  // Wrong rows give no figures either.
  std::set<std::pair<std::string, std::string>> named;
  for (const auto& [check, subjects] : launch.wrong) {
    for (const auto& [first, second] : subjects) {
      named.insert({check, launch.host(first)});
      if (check == "links") named.insert({check, launch.host(second)});
    }
  }
  for (const HostSeries& series : launch.series) {
    // Ranks that stand in for hosts need not have equal shares.
    if (series.gauge == nullptr || series.samples.empty() || launch.ranks_stand_in) continue;
    std::map<std::string, double> counts = count_parts(launch, series);
    const Hosts& alike = peers[{series.check, series.device}];
    std::vector<double> all;
    for (const std::string& host : alike) all.push_back(counts[host]);
    const double usual = percentile(all, 26);  // three quarters have as many
    for (const std::string& host : alike) {
      if (counts[host] >= usual || !named.insert({series.check, host}).second) continue;
      add_missing(series.check, host,
                  counts[host] > 0
                      ? fmt::format("{} part(s) ran, and {} on its peers", counts[host], usual)
                      : "unlike its peers, it has no figure for " + series.title,
                  health);
    }
  }
}

}  // namespace

void judge_presence(const Launch& launch, Health& health) {
  const Hosts hosts = expected_hosts(launch);
  health.hosts.insert(health.hosts.end(), hosts.begin(), hosts.end());
  if (!launch.presence.empty()) {
    // All the hosts that waited for a silent one lack rows too, so only these tell.
    Hosts spoke;
    for (const auto& [name, is_there] : launch.presence) {
      if (is_there) spoke.insert(launch.host(name));
    }
    const bool any_spoke = !spoke.empty();
    for (const std::string& host : hosts) {
      const auto name = launch.number_of_name.find(host);
      const bool has_row =
          name != launch.number_of_name.end() && launch.presence.contains(name->second);
      if (!spoke.contains(host) && (any_spoke || has_row))
        add_missing("presence", host, "it fell silent: it hung, died or was cut off", health);
    }
    return;
  }
  for (const auto& [check, has_rows] : launch.has_rows) {
    const Hosts measured = hosts_with(launch, has_rows);
    if (2 * measured.size() < hosts.size() && check != "gpu" && !launch.cut_short.empty()) continue;
    if (measured.empty() || (check == "links" && measured.size() + 1 == hosts.size() &&
                             has_one_round_of_pairs(launch, hosts.size())))
      continue;
    for (const std::string& host : hosts) {
      const auto record = std::ranges::find(launch.recorded_hosts, host, &HostRecord::name);
      const bool has_gpu = record != launch.recorded_hosts.end() && !record->gpus.empty();
      if (!measured.contains(host) && (check != "gpu" || has_gpu))
        add_missing(check, host, "it lacks the rows that the others have", health);
    }
  }
  if (launch.cut_short.empty()) find_lost_parts(launch, health);
}

}  // namespace nbodymark
