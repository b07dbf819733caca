// The verdict for people, for programs, and for Slurm.

#include <algorithm>
#include <cmath>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/aligned.hpp"
#include "src/report/health/host_list.hpp"
#include "src/report/health/launch.hpp"

namespace nbodymark {
namespace {

std::string with_unit(const std::optional<double>& value, const std::string& unit) {
  if (!value) return "-";
  // The rate is easier to read, and to hold against a vendor's figure, as arithmetic.
  const bool is_nbody = unit == "interactions/s";
  const double shown = is_nbody ? find_column("gflops")->derive({*value}) : *value;
  const bool is_long = std::abs(shown) >= 1000 && std::abs(shown) < 1e7;
  return std::string(trim(
      fmt::format("{} {}", is_long ? fmt::format("{:.0f}", shown) : fmt::format("{:.3g}", shown),
                  is_nbody ? "GFLOP/s" : unit)));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// The worst finding of each host and check, or link, with how many parts it has at fault.
std::vector<std::pair<const Finding*, std::set<std::string>>> faults_of(const Health& health) {
  std::vector<std::pair<const Finding*, std::set<std::string>>> faults;
  std::map<Cells, std::size_t> place;
  for (const Finding& found : health.findings) {
    if (found.host.empty()) continue;
    const auto [entry, is_new] =
        place.try_emplace({found.check, found.host, found.peer}, faults.size());
    if (is_new) faults.push_back({&found, {}});
    if (!found.part.empty()) faults[entry->second].second.insert(found.part);
  }
  return faults;
}

std::string headline(const Health& health) {
  if (health.passed())
    return fmt::format("PASS: no fault on {}.\n", counted(health.hosts.size(), "host"));
  std::set<std::string> hosts;
  std::set<Cells> links;
  std::size_t rules = 0;
  for (const Finding& found : health.findings) {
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
    at_fault.push_back(fmt::format("{} of {}", hosts.size(), counted(health.hosts.size(), "host")));
  if (!links.empty()) at_fault.push_back(counted(links.size(), "link"));
  Cells reasons;
  if (!at_fault.empty()) reasons.push_back(join(at_fault, " and ") + " at fault");
  if (rules > 0) reasons.push_back("no row matches " + counted(rules, "rule"));
  if (!health.cut_short.empty()) reasons.emplace_back("the run is cut short");
  return fmt::format("FAIL: {}.\n", join(reasons, "; "));
}

std::string fault_table(const Health& health) {
  constexpr std::size_t kMostFaults = 10;
  const auto faults = faults_of(health);
  if (faults.empty()) return "";
  std::vector<Cells> table{{"host", "check", "verdict", "figure", "usual", "likely cause"}};
  for (const auto& [found, parts] : std::span(faults).first(std::min(faults.size(), kMostFaults))) {
    std::string check = found->check + (found->part.empty() ? "" : ", " + found->part);
    if (parts.size() > 1) check += fmt::format(" +{}", parts.size() - 1);
    table.push_back({found->host + (found->peer.empty() ? "" : " <-> " + found->peer), check,
                     std::string(name_of(found->verdict)), with_unit(found->value, found->unit),
                     with_unit(found->usual, found->unit), found->cause});
  }
  return '\n' + aligned_table(table) +
         (faults.size() > kMostFaults
              ? fmt::format("and {} more, which nbodymark-report health --csv lists\n",
                            faults.size() - kMostFaults)
              : "");
}

std::string remedy(const Health& health) {
  constexpr std::size_t kLongestList = 400;
  const std::string list = exclude_list(health);
  std::string text;
  if (list.size() > kLongestList) {
    text = "sbatch --exclude=$(nbodymark-report health --exclude FILE...)\n";
  } else if (!list.empty()) {
    text = fmt::format("sbatch --exclude={}\n", list);
  }
  if (std::ranges::any_of(health.findings, [](const Finding& found) {
        return !found.peer.empty() && found.verdict != HealthVerdict::wrong;
      }))
    text += "No host is excluded for a slow link; leave out either end to avoid it.\n";
  return text.empty() ? "" : '\n' + text;
}

std::string figure_table(const Health& health) {
  constexpr std::size_t kMostFigures = 10;
  std::vector<Cells> table{{"check", "figure", "usual", "worst", "of"}};
  for (const Distribution& spread : health.distributions) {
    if (table.size() > kMostFigures) break;
    const Finding& worst = *std::ranges::max_element(spread.members, {}, shortfall);
    table.push_back({worst.check, worst.figure, with_unit(worst.usual, worst.unit),
                     with_unit(worst.value, worst.unit), spread.title});
  }
  if (table.size() == 1) return "";
  const std::size_t more = health.distributions.size() + 1 - table.size();
  return '\n' + aligned_table(table) +
         (more > 0 ? fmt::format("and {} more, which nbodymark-plot draws\n", more) : "");
}

std::string remarks(const Health& health) {
  constexpr std::size_t kMostOfAKind = 4;
  Cells unmatched;
  for (const Finding& found : health.findings) {
    if (found.host.empty()) unmatched.push_back(found.cause);
  }
  std::string text;
  const auto add = [&](std::string_view lead, const Cells& lines) {
    for (const std::string& line : std::span(lines).first(std::min(lines.size(), kMostOfAKind)))
      text += fmt::format("{}{}\n", lead, line);
  };
  add("No row matches the rule ", unmatched);
  add("Cut short: ", health.cut_short);
  add("", health.notes);
  return text.empty() ? "" : '\n' + text;
}

}  // namespace

std::string_view name_of(HealthVerdict verdict) {
  constexpr std::array kNames{"ok", "slow", "limit", "missing", "wrong"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string health_text(const Health& health) {
  return headline(health) + fault_table(health) + remedy(health) + remarks(health) +
         figure_table(health);
}

std::string health_csv(const Health& health) {
  // A healthy host shows its worst part in the check's first figure, or in one that has a limit.
  std::map<Cells, const Finding*> rows;
  for (const auto* spreads : {&health.distributions, &health.limits}) {
    std::set<Cells> met;
    for (const Distribution& spread : *spreads) {
      for (const Finding& member : spread.members) {
        if (member.verdict != HealthVerdict::ok) continue;
        const Cells key{member.check, member.host, ""};
        const bool is_new = met.insert(key).second;
        const Finding*& row = rows[key];
        if (is_new || (member.figure == "bandwidth" && row->figure == "latency") ||
            (member.figure == row->figure && shortfall(member) > shortfall(*row)))
          row = &member;
      }
    }
  }
  for (const auto& [found, parts] : faults_of(health))
    rows[{found->check, found->host, found->peer}] = found;
  std::vector<const Finding*> ordered;
  ordered.reserve(rows.size());
  for (const auto& [key, row] : rows) ordered.push_back(row);
  const Finding cut{.check = "launch", .verdict = HealthVerdict::missing};
  if (!health.cut_short.empty()) ordered.push_back(&cut);
  for (const Finding& found : health.findings) {
    if (found.host.empty()) ordered.push_back(&found);
  }

  std::string csv = "check,host,peer,value,usual,limit,unit,verdict\n";
  for (const Finding* row : ordered) {
    csv += fmt::format("{},{},{},{},{},{},{},{}\n", row->check, text_cell(row->host),
                       text_cell(row->peer), number_cell(row->value), number_cell(row->usual),
                       number_cell(row->limit), row->unit, name_of(row->verdict));
  }
  return csv;
}

std::string exclude_list(const Health& health) {
  Cells hosts;
  for (const Finding& found : health.findings) {
    // Wrong data is worth two hosts, where it is not known which of them is to blame.
    if (!found.peer.empty() && found.verdict != HealthVerdict::wrong) continue;
    for (const std::string& name : {found.host, found.peer}) {
      if (!name.empty()) hosts.emplace_back(real_host(name));
    }
  }
  return slurm_host_list(hosts);
}

}  // namespace nbodymark
