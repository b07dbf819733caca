#include <algorithm>
#include <cmath>
#include <set>

#include "src/report/verdict/tables.hpp"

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

/// "8 hosts", or "2 ranks on 1 host" where they stand in for hosts.
std::string what_was_judged(const Diagnosis& diagnosis) {
  std::set<std::string_view> hosts;
  for (const std::string& name : diagnosis.hosts) hosts.insert(real_host(name));
  const std::string text = counted(hosts.size(), "host");
  return hosts.size() == diagnosis.hosts.size()
             ? text
             : counted(diagnosis.hosts.size(), "rank") + " on " + text;
}

std::string pass_headline(const Diagnosis& diagnosis) {
  const std::set<std::string> lone(diagnosis.uncompared.begin(), diagnosis.uncompared.end());
  const std::string judged = what_was_judged(diagnosis);
  const bool has_links = std::ranges::any_of(diagnosis.distributions, [](const Distribution& one) {
    return one.members.front().check == "links";
  });
  Cells gaps;
  if (!lone.empty())
    gaps.push_back(fmt::format("{} had no peer in some check",
                               lone.size() == 1 ? *lone.begin() : counted(lone.size(), "host")));
  if (judged.ends_with(" 1 host")) {
    gaps.emplace_back("no network was crossed");
  } else if (has_links && diagnosis.hosts.size() == 2) {
    gaps.emplace_back("their one link had no peer");
  }
  return fmt::format("PASS: no fault on {}{}.", judged,
                     gaps.empty() ? "" : ", but " + join(gaps, " and "));
}

std::string verdict_headline(const Diagnosis& diagnosis) {
  if (diagnosis.passed()) return pass_headline(diagnosis);
  std::map<Scope, std::set<Cells>> subjects;
  std::size_t rules = 0;
  for (const Finding& found : diagnosis.findings) {
    if (is_unmatched_rule(found)) {
      ++rules;
    } else {
      subjects[found.scope].insert({found.host, found.peer});
    }
  }
  Cells at_fault;
  for (const auto& [scope, own] : subjects) {
    if (scope == Scope::host)
      at_fault.push_back(fmt::format("{} of {}", own.size(), what_was_judged(diagnosis)));
    if (scope == Scope::link) at_fault.push_back(counted(own.size(), "link"));
    if (scope == Scope::network_switch)
      at_fault.push_back(own.size() == 1 ? "1 switch" : fmt::format("{} switches", own.size()));
  }
  Cells reasons;
  if (subjects.contains(Scope::cluster))
    reasons.push_back("the whole cluster of " + what_was_judged(diagnosis) + " is at fault");
  if (!at_fault.empty()) reasons.push_back(join(at_fault, " and ") + " at fault");
  if (rules > 0) reasons.push_back("no row matches " + counted(rules, "rule"));
  if (!diagnosis.incompleteness.empty()) reasons.emplace_back("the run is incomplete");
  return fmt::format("FAIL: {}.", join(reasons, "; "));
}

/// In quotes if a shell would read more into it than a list of hosts.
std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-.,:[]").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + '\'';
}

Section fault_table(const Diagnosis& diagnosis) {
  constexpr std::size_t kMostFaults = 10;
  std::vector<Fault> faults = faults_of(diagnosis);
  // The hosts that show one fault of the cluster share a line.
  std::set<Cells> shown;
  std::erase_if(faults, [&](const Fault& fault) {
    const Finding& found = *fault.worst;
    return is_unmatched_rule(found) ||
           (found.scope == Scope::cluster && !shown.insert({found.check, found.cause}).second);
  });
  std::stable_partition(faults.begin(), faults.end(), [](const Fault& fault) {
    return fault.worst->scope >= Scope::network_switch;
  });
  Section section("", "",
                  {{"host"}, {"check"}, {"verdict"}, {"value"}, {"baseline"}, {"likely cause"}});
  for (const auto& [found, parts] : std::span(faults).first(std::min(faults.size(), kMostFaults))) {
    std::string check = found->check + (found->part.empty() ? "" : ", " + found->part);
    if (parts.size() > 1) check += fmt::format(" +{}", parts.size() - 1);
    const std::string subject = found->host + (found->peer.empty() ? "" : " <-> " + found->peer);
    section.add_row({found->scope == Scope::cluster ? "(cluster)" : subject, check,
                     std::string(name_of(found->verdict)), with_unit(found->value, found->unit),
                     with_unit(found->baseline, found->unit), found->cause});
  }
  if (faults.size() > kMostFaults) {
    section.notes.push_back(fmt::format("and {} more, which nbodymark-report health --csv lists",
                                        faults.size() - kMostFaults));
  }
  constexpr std::size_t kLongestList = 400;
  if (const std::string list = exclude_list(diagnosis); !list.empty()) {
    section.notes.push_back("sbatch --exclude=" +
                            (list.size() > kLongestList
                                 ? "$(nbodymark-report health --exclude FILE...)"
                                 : shell_word(list)));
  }
  if (std::ranges::any_of(faults,
                          [](const Fault& fault) { return fault.worst->scope != Scope::host; }))
    section.notes.emplace_back(
        "No host is excluded for a fault of a link, a switch or the cluster.");
  return section;
}

Cells describe_network(const Network& network) {
  constexpr std::size_t kLongestLists = 160;
  Cells lines;
  Cells lists;
  for (const Network::Switch& own : network.switches) lists.push_back(own.hosts);
  if (!lists.empty()) {
    const std::string all = join(lists, "; ");
    lines.push_back(
        fmt::format("By {}, the hosts are in {} switch groups{}.", network.source, lists.size(),
                    all.size() > kLongestLists ? ", which the page lists" : ": " + all));
  }
  std::string rates = fmt::format("The bisection bandwidth is {} each way",
                                  with_unit(network.bisection_gbs, "GB/s"));
  if (network.oversubscription)
    rates += fmt::format(", and the oversubscription is {:.1f}:1", *network.oversubscription);
  if (network.bisection_gbs > 0) lines.push_back(rates + '.');
  if (lists.size() == 2 && network.oversubscription > 1.2)
    lines.emplace_back(
        "With only two switches, a weak uplink cannot be told from oversubscription.");
  return lines;
}

Section remarks(const Diagnosis& diagnosis) {
  constexpr std::size_t kMostOfAKind = 5;
  Cells unmatched;
  for (const Finding& found : diagnosis.findings) {
    if (is_unmatched_rule(found)) unmatched.push_back(found.cause);
  }
  Cells differences;
  for (const Difference& one : diagnosis.differences)
    differences.push_back(fmt::format("{} is {} on {}, and {} on the others.", one.item,
                                      one.reading, one.hosts, one.peers_reading));
  Section section("", "");
  const auto add = [&](const std::string& lead, const Cells& lines) {
    for (const std::string& line : std::span(lines).first(std::min(lines.size(), kMostOfAKind)))
      section.notes.push_back(lead + line);
  };
  add("No row matches the rule ", unmatched);
  add("Incomplete: ", diagnosis.incompleteness);
  add("Inventory: ", differences);
  if (differences.size() > kMostOfAKind)
    section.notes.push_back(
        fmt::format("The page and --format json list all {} differences.", differences.size()));
  if (diagnosis.network) add("", describe_network(*diagnosis.network));
  if (diagnosis.network && diagnosis.network->is_inferred &&
      std::ranges::count(diagnosis.findings, "links", &Finding::check) > 0)
    section.notes.emplace_back(
        "If those are not the real switches, give --topology, since the blame depends on them.");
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

}  // namespace

Document verdict_document(const Diagnosis& diagnosis) {
  Document document{diagnosis.passed(),
                    {verdict_headline(diagnosis)},
                    {fault_table(diagnosis), remarks(diagnosis), metric_table(diagnosis)}};
  add_verdict_tables(diagnosis, document);
  return document;
}

}  // namespace nbodymark
