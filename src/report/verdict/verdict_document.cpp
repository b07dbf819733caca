#include <algorithm>
#include <cmath>
#include <set>

#include "nbodymark/report/verdict.hpp"

namespace nbodymark {
namespace {

std::string with_unit(const std::optional<double>& value, const std::string& unit) {
  if (!value) return "-";
  // The rate is easier to read, and to compare with a vendor's number, as arithmetic.
  const bool is_nbody = unit == "interactions/s";
  const double shown = is_nbody ? find_column("gflops")->derive({*value}) : *value;
  const bool is_long = std::abs(shown) >= 1000 && std::abs(shown) < 1e7;
  return std::string(trim(
      fmt::format("{} {}", is_long ? fmt::format("{:.0f}", shown) : fmt::format("{:.3g}", shown),
                  is_nbody ? "GFLOP/s" : unit)));
}

/// The worst finding of each host and check, or link, with how many parts it has at fault.
std::vector<std::pair<const Finding*, std::set<std::string>>> faults_of(
    const Diagnosis& diagnosis) {
  std::vector<std::pair<const Finding*, std::set<std::string>>> faults;
  std::map<Cells, std::size_t> place;
  for (const Finding& found : diagnosis.findings) {
    if (found.host.empty()) continue;
    const auto [entry, is_new] =
        place.try_emplace({found.check, found.host, found.peer}, faults.size());
    if (is_new) faults.push_back({&found, {}});
    if (!found.part.empty()) faults[entry->second].second.insert(found.part);
  }
  return faults;
}

std::string verdict_headline(const Diagnosis& diagnosis) {
  if (diagnosis.passed())
    return fmt::format("PASS: no fault on {}.", counted(diagnosis.hosts.size(), "host"));
  std::set<std::string> hosts;
  std::set<Cells> links;
  std::size_t rules = 0;
  for (const Finding& found : diagnosis.findings) {
    if (found.host.empty()) {
      ++rules;
    } else if (found.peer.empty()) {
      hosts.insert(found.host);
    } else {
      links.insert({found.host, found.peer});
    }
  }
  Cells at_fault;
  if (!hosts.empty())
    at_fault.push_back(
        fmt::format("{} of {}", hosts.size(), counted(diagnosis.hosts.size(), "host")));
  if (!links.empty()) at_fault.push_back(counted(links.size(), "link"));
  Cells reasons;
  if (!at_fault.empty()) reasons.push_back(join(at_fault, " and ") + " at fault");
  if (rules > 0) reasons.push_back("no row matches " + counted(rules, "rule"));
  if (!diagnosis.incompleteness.empty()) reasons.emplace_back("the run is incomplete");
  return fmt::format("FAIL: {}.", join(reasons, "; "));
}

Section fault_table(const Diagnosis& diagnosis) {
  constexpr std::size_t kMostFaults = 10;
  const auto faults = faults_of(diagnosis);
  Section section("", "",
                  {{"host"}, {"check"}, {"verdict"}, {"value"}, {"baseline"}, {"likely cause"}});
  for (const auto& [found, parts] : std::span(faults).first(std::min(faults.size(), kMostFaults))) {
    std::string check = found->check + (found->part.empty() ? "" : ", " + found->part);
    if (parts.size() > 1) check += fmt::format(" +{}", parts.size() - 1);
    section.add_row({found->host + (found->peer.empty() ? "" : " <-> " + found->peer), check,
                     std::string(name_of(found->verdict)), with_unit(found->value, found->unit),
                     with_unit(found->baseline, found->unit), found->cause});
  }
  if (faults.size() > kMostFaults) {
    section.notes.push_back(fmt::format("and {} more, which nbodymark-report health --csv lists",
                                        faults.size() - kMostFaults));
  }
  constexpr std::size_t kLongestList = 400;
  if (const std::string list = exclude_list(diagnosis); !list.empty()) {
    section.notes.push_back(
        "sbatch --exclude=" +
        (list.size() > kLongestList ? "$(nbodymark-report health --exclude FILE...)" : list));
  }
  if (std::ranges::any_of(diagnosis.findings, [](const Finding& found) {
        return !found.peer.empty() && found.verdict != HealthVerdict::wrong;
      }))
    section.notes.emplace_back(
        "No host is excluded for a slow link; leave out either end to avoid it.");
  return section;
}

Section remarks(const Diagnosis& diagnosis) {
  constexpr std::size_t kMostOfAKind = 4;
  Cells unmatched;
  for (const Finding& found : diagnosis.findings) {
    if (found.host.empty()) unmatched.push_back(found.cause);
  }
  Section section("", "");
  const auto add = [&](const std::string& lead, const Cells& lines) {
    for (const std::string& line : std::span(lines).first(std::min(lines.size(), kMostOfAKind)))
      section.notes.push_back(lead + line);
  };
  add("No row matches the rule ", unmatched);
  add("Incomplete: ", diagnosis.incompleteness);
  add("", diagnosis.notes);
  return section;
}

Section metric_table(const Diagnosis& diagnosis) {
  constexpr std::size_t kMostMetrics = 10;
  const std::span all(diagnosis.distributions);
  Section section("", "", {{"check"}, {"metric"}, {"baseline"}, {"worst"}, {"of"}});
  for (const Distribution& spread : all.first(std::min(all.size(), kMostMetrics))) {
    const Finding& worst = *std::ranges::max_element(spread.members, {}, &Finding::shortfall);
    section.add_row({worst.check, worst.metric, with_unit(worst.baseline, worst.unit),
                     with_unit(worst.value, worst.unit), spread.title});
  }
  if (all.size() > kMostMetrics)
    section.notes = {
        fmt::format("and {} more, which nbodymark-plot draws", all.size() - kMostMetrics)};
  return section;
}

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
                   {"part", "", details},
                   {"metric", "", details},
                   {"cause", "", details}},
                  Showing::on_request);
  for (const Finding* row : rows) {
    section.add_row({row->check, row->host, row->peer, row->value, row->baseline, row->limit,
                     row->unit, std::string(name_of(row->verdict)), row->part, row->metric,
                     row->cause});
  }
  return section;
}

Section host_table(const Diagnosis& diagnosis) {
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
  for (const auto& [found, parts] : faults_of(diagnosis))
    rows[{found->check, found->host, found->peer}] = found;
  std::vector<const Finding*> ordered;
  ordered.reserve(rows.size());
  for (const auto& [key, row] : rows) ordered.push_back(row);
  const Finding cut{.check = "launch", .verdict = HealthVerdict::missing};
  if (!diagnosis.incompleteness.empty()) ordered.push_back(&cut);
  for (const Finding& found : diagnosis.findings) {
    if (found.host.empty()) ordered.push_back(&found);
  }
  return finding_table("hosts", "Each host and check, and each link at fault", ordered,
                       Display::only_in_json);
}

/// A link's fault fails the tests of both its ends.
std::vector<TestCase> host_tests(const Diagnosis& diagnosis) {
  std::map<std::string, std::set<std::string>> faults;
  for (const std::string& host : diagnosis.hosts) faults[host];
  for (const Finding& found : diagnosis.findings) {
    for (const std::string& host : {found.host, found.peer}) {
      if (!host.empty())
        faults[host].insert(
            fmt::format("{} ({}): {}", found.check, name_of(found.verdict), found.cause));
    }
  }
  std::vector<TestCase> tests;
  for (const auto& [host, own] : faults)
    tests.push_back({host, join({own.begin(), own.end()}, "; ")});
  return tests;
}

}  // namespace

Document verdict_document(const Diagnosis& diagnosis) {
  std::vector<const Finding*> findings;
  for (const Finding& found : diagnosis.findings) findings.push_back(&found);
  return {
      diagnosis.passed(),
      {verdict_headline(diagnosis)},
      {fault_table(diagnosis), remarks(diagnosis), metric_table(diagnosis), host_table(diagnosis),
       finding_table("findings", "All that is not ok, the worst first", findings, Display::always)},
      host_tests(diagnosis)};
}

}  // namespace nbodymark
