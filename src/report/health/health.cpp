#include "nbodymark/report/health.hpp"

#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "src/report/health/host_list.hpp"
#include "src/report/health/launch.hpp"

namespace nbodymark {
namespace {

void judge_launch(const Launch& launch, Health& health) {
  judge_presence(launch, health);
  judge_hashes(launch, health);
  judge_wrong_links(launch, health);
  for (const HostSeries& series : launch.series) {
    if (!series.samples.empty())
      (series.check == "links" ? judge_links : judge_parts)(launch, series, health);
  }
  std::ranges::copy(launch.cut_short, std::back_inserter(health.cut_short));
  if (!launch.presence.empty() && launch.cut_short.empty())
    health.cut_short.emplace_back("the job was ended early");
  if (launch.failed_rows > 0) {
    health.notes.push_back(
        fmt::format("{} row(s) timed out, ran out of memory or were skipped, and tell nothing.",
                    launch.failed_rows));
  }
  health.is_soak |= launch.inputs.size() > 1;
}

void order_by_check(std::vector<Distribution>& spreads) {
  std::multimap<const Gauge*, Distribution> ordered;
  for (Distribution& spread : spreads) {
    const Gauge* first = std::ranges::find(kGauges, spread.members.front().check, &Gauge::check);
    ordered.emplace(first, std::move(spread));
  }
  spreads.clear();
  for (auto& [gauge, spread] : ordered) spreads.push_back(std::move(spread));
}

void collect_findings(Health& health) {
  for (const auto* spreads : {&health.distributions, &health.limits}) {
    for (const Distribution& spread : *spreads) {
      std::ranges::copy_if(spread.members, std::back_inserter(health.findings),
                           [](const Finding& one) { return one.verdict != HealthVerdict::ok; });
    }
  }
  // A host whose adapter is at fault in one figure explains its links in the others.
  std::set<std::string> bad_ends;
  for (const Finding& found : health.findings) {
    if (found.check == "links" && found.peer.empty()) bad_ends.insert(found.host);
  }
  std::erase_if(health.findings, [&](const Finding& found) {
    return !found.peer.empty() && found.verdict != HealthVerdict::wrong &&
           (bad_ends.contains(found.host) || bad_ends.contains(found.peer));
  });
  std::ranges::sort(health.findings, {}, [](const Finding& found) {
    return std::tuple(-static_cast<int>(found.verdict), !found.peer.empty(), -shortfall(found),
                      found.host, found.peer, found.check, found.part);
  });
}

void add_unmatched_rules(const Launches& launches, const Rules& limits, Health& health) {
  std::set<const Rule*> matched;
  for (const Launch& launch : launches.judged) {
    for (const HostSeries& series : launch.series) {
      if (!series.samples.empty()) matched.insert(series.rule);
    }
  }
  for (const Rule& rule : limits) {
    if (matched.contains(&rule)) continue;
    Finding& found = health.findings.emplace_back(Finding{"limits"});
    apply_limit(rule, true, found);
    found.cause = rule.text;
  }
}

void choose_good_hosts(Health& health) {
  std::set<std::string> suspects;
  for (const Finding& found : health.findings) suspects.insert({found.host, found.peer});
  std::ranges::copy_if(health.hosts, std::back_inserter(health.good_hosts),
                       [&](const std::string& host) { return !suspects.contains(host); });
  std::map<std::pair<std::string, std::string>, std::string> alike;  // by check and host
  for (const Distribution& spread : health.distributions) {
    const auto good = std::ranges::find_if(
        spread.members, [&](const Finding& member) { return !suspects.contains(member.host); });
    if (good == spread.members.end()) continue;
    for (const Finding& member : spread.members) {
      if (suspects.contains(member.host))
        alike.try_emplace({member.check, member.host}, good->host);
    }
  }
  for (Finding& found : health.findings) {
    found.good_host = alike[{found.check, found.host}];
    if (found.good_host.empty() && !health.good_hosts.empty())
      found.good_host = health.good_hosts.front();
  }
}

void say_what_cannot_be_told(Health& health) {
  if (health.hosts.size() == 2) {
    health.notes.emplace_back(
        "Two hosts cannot tell which is the usual one, which is right if their bits differ, or");
    health.notes.emplace_back(
        "whether their one link is slow. The faster sets the pace; --limits gives a standard.");
  }
  std::set<std::string> alone;
  for (const Distribution& spread : health.distributions) {
    if (spread.members.size() == 1) alone.insert(spread.members.front().host);
  }
  if (alone.empty()) return;
  constexpr std::size_t kMostNamed = 4;
  health.notes.push_back(
      fmt::format("Not compared in some check, for want of a peer of the same hardware: {}.",
                  alone.size() > kMostNamed ? fmt::format("{} hosts", alone.size())
                                            : join({alone.begin(), alone.end()}, ", ")));
}

std::optional<Health> judge(const Selection& selection, const Rules& limits, bool is_quiet) {
  const Launches launches = read_launches(selection, limits, is_quiet);
  if (launches.judged.empty()) return std::nullopt;
  Health health{.notes = launches.without_rows};
  for (const Launch& launch : launches.judged) judge_launch(launch, health);
  order_by_check(health.distributions);
  std::ranges::sort(health.hosts, is_host_before);
  health.hosts.erase(std::unique(health.hosts.begin(), health.hosts.end()), health.hosts.end());
  if (health.distributions.empty() && health.passed())
    health.cut_short.emplace_back("no row has a figure");
  add_unmatched_rules(launches, limits, health);
  collect_findings(health);
  choose_good_hosts(health);
  say_what_cannot_be_told(health);
  if (std::ranges::any_of(selection.where, [](const ColumnFilter& filter) {
        return !is_among(filter.column, "run_id label file");
      }))
    health.notes.emplace_back("Only the rows that pass --where are judged.");
  if (launches.passed_over > 0) {
    health.notes.push_back(
        fmt::format("{} earlier launch(es) are not judged; --where run_id=ID picks one.",
                    launches.passed_over));
  }
  return health;
}

}  // namespace

double shortfall(const Finding& finding) {
  if (!finding.value || !finding.usual) return 0;
  const double value = *finding.value;
  const double usual = *finding.usual;
  if (finding.unit == "%") return (value - usual) / 100;
  const bool is_rate = finding.unit.ends_with("/s") || higher_is_better(finding.figure);
  if ((is_rate ? usual : value) <= 0) return 0;
  return 1 - (is_rate ? value / usual : usual / value);
}

std::optional<Health> judge_any_hosts(const Selection& selection) {
  return judge(selection, {}, true);
}

Health judge_health(const Selection& selection, const Rules& limits) {
  for (const ColumnFilter& filter : selection.where) {
    if (filter.column != "file" && find_column(filter.column) == nullptr)
      throw usage_error("no file has a column named {}", quote_for_message(filter.column));
  }
  std::optional<Health> health = judge(selection, limits, false);
  if (!health) {
    throw usage_error(
        "no row{} is of a host or a pair of hosts; nbodymark-health, nbodymark --each and "
        "nbodymark-sweep --pairs write those",
        selection.where.empty() ? "" : " that passes --where");
  }
  return std::move(*health);
}

}  // namespace nbodymark
