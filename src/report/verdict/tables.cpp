#include "src/report/verdict/tables.hpp"

#include <algorithm>
#include <map>

namespace nbodymark {
namespace {

Section finding_table(std::string name, std::string title, const std::vector<const Finding*>& rows,
                      Display details) {
  Section section(std::move(name), std::move(title),
                  {{"check"},
                   {"host"},
                   {"peer"},
                   {"value"},
                   {"usual"},
                   {"limit"},
                   {"unit"},
                   {"verdict"},
                   {"scope"},
                   {"part", "", details},
                   {"metric", "", details},
                   {"cause", "", details}},
                  Showing::on_request);
  for (const Finding* row : rows) {
    section.add_row({row->check, row->host, row->peer, row->value, row->baseline, row->limit,
                     row->unit, std::string(name_of(row->verdict)),
                     std::string(name_of(row->scope)), row->part, row->metric, row->cause});
  }
  return section;
}

std::vector<const Finding*> host_rows(const Diagnosis& diagnosis) {
  // A healthy host shows its worst part in the check's first metric, or in one that has a limit.
  std::map<Cells, const Finding*> rows;
  for (const auto* spreads : {&diagnosis.distributions, &diagnosis.limits}) {
    std::set<Cells> met;
    for (const Distribution& spread : *spreads) {
      for (const Finding& member : spread.members) {
        if (member.verdict != HealthVerdict::ok) continue;
        const Cells key{member.check, member.host, ""};
        const bool is_new = met.insert(key).second;
        const Finding*& row = rows[key];
        if (is_new ||
            (member.check == "links" && member.scale == Scale::rate && row->scale == Scale::time &&
             !row->limit) ||
            (member.metric == row->metric && member.shortfall() > row->shortfall()))
          row = &member;
      }
    }
  }
  for (const Finding& own : diagnosis.inventoried) rows[{own.check, own.host, ""}] = &own;
  std::vector<const Finding*> hostless;
  for (const auto& [found, parts] : faults_of(diagnosis)) {
    const Finding*& row = found->host.empty() ? hostless.emplace_back()
                                              : rows[{found->check, found->host, found->peer}];
    // A host's own fault must show, since it decides the exclude list.
    if (row == nullptr || row->verdict == HealthVerdict::ok || found->scope == Scope::host)
      row = found;
  }
  std::vector<const Finding*> ordered;
  ordered.reserve(rows.size());
  for (const auto& [key, row] : rows) ordered.push_back(row);
  ordered.insert(ordered.end(), hostless.begin(), hostless.end());
  return ordered;
}

/// A link's fault fails the tests of both its ends. A switch or the cluster has a test of its own.
std::vector<TestCase> host_tests(const Diagnosis& diagnosis) {
  std::map<std::string, std::set<std::string>> faults;
  for (const std::string& host : diagnosis.hosts) faults[host];
  for (const Finding& found : diagnosis.findings) {
    Cells subjects{found.host, found.peer};
    if (found.scope == Scope::network_switch) subjects = {"the switch of " + found.host};
    if (found.scope == Scope::cluster) subjects = {"the cluster"};
    for (const std::string& host : subjects) {
      if (!host.empty())
        faults[host].insert(fmt::format(
            "{} ({}){}: {}", found.check, name_of(found.verdict),
            found.peer.empty() ? "" : fmt::format(", between {} and {}", found.host, found.peer),
            found.cause));
    }
  }
  std::vector<TestCase> tests;
  for (const auto& [host, own] : faults)
    tests.push_back({host, join({own.begin(), own.end()}, "; ")});
  return tests;
}

Section limit_table(const Diagnosis& diagnosis) {
  Section section(
      "limits", "Each limit, and its result",
      {{"rule"}, {"result"}, {"judged"}, {"missed"}, {"worst"}, {"unit"}, {"worst_host"}},
      Showing::on_request);
  std::map<std::string, std::vector<const Finding*>> by_rule;
  for (const Distribution& spread : diagnosis.limits) {
    for (const Finding& member : spread.members) by_rule[spread.rule->text].push_back(&member);
  }
  for (const auto& [rule, members] : by_rule) {
    const auto missed =
        std::ssize(members) - std::ranges::count(members, HealthVerdict::ok, &Finding::verdict);
    const Finding& worst = *std::ranges::max(members, {}, [](const Finding* one) {
      return std::pair(one->verdict, one->value.value_or(0) * (one->scale == Scale::rate ? -1 : 1));
    });
    section.add_row({rule, missed > 0 ? "missed" : "met", Number(members.size()), Number(missed),
                     worst.value, worst.unit, worst.host});
  }
  for (const Finding& found : diagnosis.findings) {
    if (is_unmatched_rule(found)) section.add_row({found.cause, "no row matches"});
  }
  return section;
}

Section switch_table(const Diagnosis& diagnosis) {
  Section section("switches", "The hosts below each switch, and their median pairs",
                  {{"switch"}, {"hosts"}, {"count"}, {"within", "GB/s"}, {"across", "GB/s"}},
                  Showing::on_request);
  if (!diagnosis.network) return section;
  for (const Network::Switch& own : diagnosis.network->switches) {
    section.add_row({own.name.empty() ? fmt::format("group {}", section.table.size + 1) : own.name,
                     own.hosts, Number(own.size), own.within_gbs, own.across_gbs});
  }
  return section;
}

Section network_table(const Diagnosis& diagnosis) {
  Section section("network", "The network under load",
                  {{"oversubscription"}, {"bisection", "GB/s"}}, Showing::on_request);
  if (const auto& network = diagnosis.network)
    section.add_row({network->oversubscription, Number(network->bisection_gbs)});
  return section;
}

Section difference_table(const Diagnosis& diagnosis) {
  Section section("inventory", "How hosts differ from their peers",
                  {{"hosts"}, {"item"}, {"reading"}, {"peers"}}, Showing::on_request);
  for (const Difference& one : diagnosis.differences)
    section.add_row({one.hosts, one.item, one.reading, one.peers_reading});
  return section;
}

std::vector<Gauge> health_gauges(const Diagnosis& diagnosis,
                                 const std::vector<const Finding*>& rows) {
  std::vector<Gauge> gauges{
      {"nbodymark_health_pass", "1 if the verdict is a pass.", diagnosis.passed() ? 1.0 : 0.0},
      {"nbodymark_health_hosts", "The hosts that were judged.",
       static_cast<double>(diagnosis.hosts.size())}};
  for (const Finding* row : rows) {
    Gauge gauge{"nbodymark_health_ok",
                "1 if the check found no fault.",
                row->verdict == HealthVerdict::ok ? 1.0 : 0.0,
                {{"check", row->check},
                 {"scope", std::string(name_of(row->scope))},
                 {"host", row->host},
                 {"peer", row->peer}}};
    gauges.push_back(gauge);
    gauge.labels.insert(gauge.labels.end(), {{"metric", row->metric}, {"unit", row->unit}});
    if (row->value)
      gauges.push_back(
          {"nbodymark_health_value", "The worst value of the check.", *row->value, gauge.labels});
    if (row->baseline)
      gauges.push_back(
          {"nbodymark_health_baseline", "The value of its peers.", *row->baseline, gauge.labels});
  }
  if (const auto& network = diagnosis.network) {
    gauges.push_back({"nbodymark_health_bisection_bytes_per_second",
                      "The bisection bandwidth, in each direction.", 1e9 * network->bisection_gbs});
    if (network->oversubscription)
      gauges.push_back({"nbodymark_health_oversubscription_ratio",
                        "The bandwidth within a switch divided by the bandwidth across switches.",
                        *network->oversubscription});
  }
  return gauges;
}

}  // namespace

std::vector<Fault> faults_of(const Diagnosis& diagnosis) {
  std::vector<Fault> faults;
  std::map<Cells, std::size_t> place;
  for (const Finding& found : diagnosis.findings) {
    const auto [entry, is_new] =
        place.try_emplace({found.check, found.host, found.peer, std::string(name_of(found.scope)),
                           found.host.empty() ? found.cause : ""},
                          faults.size());
    if (is_new) faults.push_back({&found, {}});
    if (!found.part.empty()) faults[entry->second].parts.insert(found.part);
  }
  return faults;
}

void add_verdict_tables(const Diagnosis& diagnosis, Document& document) {
  std::vector<const Finding*> findings;
  for (const Finding& found : diagnosis.findings) findings.push_back(&found);
  std::vector<const Finding*> rows = host_rows(diagnosis);
  const Finding incomplete{
      .check = "launch", .scope = Scope::cluster, .verdict = HealthVerdict::missing};
  if (!diagnosis.incompleteness.empty()) rows.push_back(&incomplete);
  document.sections.insert(
      document.sections.end(),
      {finding_table("hosts", "Each host and check, and any other faults", rows,
                     Display::only_in_json),
       finding_table("findings", "Faults, the worst first", findings, Display::always),
       limit_table(diagnosis), switch_table(diagnosis), network_table(diagnosis),
       difference_table(diagnosis)});
  document.tests = host_tests(diagnosis);
  document.gauges = health_gauges(diagnosis, rows);
}

}  // namespace nbodymark
