#include <algorithm>

#include "nbodymark/core/host_list.hpp"
#include "src/diagnose/run_order.hpp"

namespace nbodymark {
namespace {

Diagnosis judge_run(const Evidence& evidence) {
  Diagnosis diagnosis{.is_soak = evidence.inputs.size() > 1,
                      .incompleteness = evidence.incompleteness};
  judge_presence(evidence, diagnosis);
  judge_hashes(evidence, diagnosis);
  for (const HostRecord& host : evidence.recorded_hosts) {
    if (!host.slurm_name.empty()) diagnosis.slurm_names[host.name] = host.slurm_name;
  }
  judge_links(evidence, diagnosis);
  for (const HostSeries& series : evidence.series) {
    if (!series.samples.empty() && series.check != "links")
      judge_parts(evidence, series, diagnosis);
  }
  judge_inventory(evidence, diagnosis);
  std::set<std::string> inventoried;
  for (const InventoryReading& one : evidence.inventory)
    inventoried.insert(evidence.host(one.subject.first));
  for (const std::string& host : inventoried) diagnosis.inventoried.push_back({"inventory", host});
  if (!evidence.presence.empty() && evidence.incompleteness.empty())
    diagnosis.incompleteness.emplace_back("the job was ended early");
  if (evidence.failed_rows > 0) {
    diagnosis.notes.push_back(
        fmt::format("There is no result in {} that timed out, ran out of memory or were skipped.",
                    counted(evidence.failed_rows, "row")));
  }
  return diagnosis;
}

/// Adds what later runs have not superseded. Returns false if that is nothing.
bool add_run(Diagnosis own, LaterRuns& later, bool is_latest, Diagnosis& all) {
  const auto append = [](auto& from, auto& to) { std::ranges::move(from, std::back_inserter(to)); };
  std::erase_if(own.findings,
                [&](const Finding& finding) { return later.supersede(finding, own); });
  for (auto* distributions : {&own.distributions, &own.limits}) {
    for (Distribution& distribution : *distributions) {
      const bool is_alone = distribution.members.size() == 1 && distribution.rule == nullptr;
      std::vector<Finding> kept;
      std::ranges::copy_if(
          distribution.members, std::back_inserter(kept),
          [&](const Finding& member) { return !later.supersede(member, distribution); });
      distribution.members = std::move(kept);
      if (is_alone && !distribution.members.empty())
        all.uncompared.push_back(distribution.members.front().host);
    }
    std::erase_if(*distributions, [](const Distribution& one) { return one.members.empty(); });
  }
  const bool has_own_host = is_latest || !std::ranges::all_of(own.hosts, [&](const auto& host) {
                              return later.has_host(host);
                            });
  if (!has_own_host && own.findings.empty() && own.distributions.empty() && own.limits.empty())
    return false;
  // A later run on the same host may have had another number of ranks.
  std::erase_if(own.hosts, [&](const std::string& host) { return later.has_host(host); });
  append(own.hosts, all.hosts);
  append(own.findings, all.findings);
  append(own.distributions, all.distributions);
  append(own.limits, all.limits);
  append(own.incompleteness, all.incompleteness);
  append(own.notes, all.notes);
  append(own.inventoried, all.inventoried);
  append(own.differences, all.differences);
  all.slurm_names.merge(own.slurm_names);
  if (!all.network) all.network = std::move(own.network);
  all.is_soak |= own.is_soak;
  return true;
}

/// A host that --where picks is still compared with all its peers, so these filters come last.
void keep_selected_hosts(const Filter& where, Diagnosis& diagnosis) {
  for (const ColumnFilter& filter : where) {
    if (!picks_hosts(filter)) continue;
    const bool names_some = std::ranges::count(filter.conditions, "=", &Condition::relation) > 0;
    const auto is_left_out = [&](const Finding& one) {
      if (one.host.empty()) return false;
      Cells names{one.host, std::string(real_host(one.host)), one.host + '/' + one.part};
      if (!one.peer.empty()) names.push_back(one.peer);
      names.insert(names.end(), one.below.begin(), one.below.end());
      const auto passing = std::ranges::count_if(
          names, [&](const std::string& name) { return filter.passes(name); });
      return names_some ? passing == 0 : passing < std::ssize(names);
    };
    std::erase_if(diagnosis.findings, is_left_out);
    std::erase_if(diagnosis.inventoried, is_left_out);
    std::set<std::string> shown;
    for (auto* distributions : {&diagnosis.distributions, &diagnosis.limits}) {
      for (Distribution& one : *distributions) {
        std::erase_if(one.members, is_left_out);
        for (const Finding& member : one.members) shown.insert(member.host);
      }
      std::erase_if(*distributions, [](const Distribution& one) { return one.members.empty(); });
    }
    for (Cells* hosts : {&diagnosis.hosts, &diagnosis.uncompared})
      std::erase_if(*hosts, [&](const std::string& host) {
        return !shown.contains(host) && is_left_out({.host = host});
      });
  }
}

void order_by_check(std::vector<Distribution>& spreads) {
  std::multimap<const HealthMetric*, Distribution> ordered;
  for (Distribution& spread : spreads) {
    const HealthMetric* first =
        std::ranges::find(kHealthMetrics, spread.members.front().check, &HealthMetric::check);
    ordered.emplace(first, std::move(spread));
  }
  spreads.clear();
  for (auto& [metric, spread] : ordered) spreads.push_back(std::move(spread));
}

void collect_findings(Diagnosis& diagnosis) {
  for (const auto* spreads : {&diagnosis.distributions, &diagnosis.limits}) {
    for (const Distribution& spread : *spreads) {
      std::ranges::copy_if(spread.members, std::back_inserter(diagnosis.findings),
                           [](const Finding& one) { return one.verdict != HealthVerdict::ok; });
    }
  }
  // A host whose adapter is at fault in one metric explains its links in the others.
  std::set<std::string> bad_ends;
  for (const Finding& found : diagnosis.findings) {
    if (found.check == "links" && found.peer.empty()) bad_ends.insert(found.host);
  }
  std::erase_if(diagnosis.findings, [&](const Finding& found) {
    return !found.peer.empty() && found.verdict != HealthVerdict::wrong &&
           (bad_ends.contains(found.host) || bad_ends.contains(found.peer));
  });
  std::ranges::sort(diagnosis.findings, {}, [](const Finding& found) {
    return std::tuple(-static_cast<int>(found.verdict), found.scope == Scope::link,
                      -found.shortfall(), found.host, found.peer, found.check, found.part);
  });
}

void add_unmatched_rules(const Rules& limits, Diagnosis& diagnosis) {
  for (const Rule& rule : limits) {
    if (std::ranges::count(diagnosis.limits, &rule, &Distribution::rule) > 0) continue;
    Finding& found =
        diagnosis.findings.emplace_back(Finding{.check = "limits", .scope = Scope::cluster});
    apply_limit(rule, true, found);
    found.cause = rule.text;
  }
}

/// A run is judged by the limits that it was given.
void require_recorded_limits(const Evidence& evidence, bool has_all_rows, Diagnosis& diagnosis) {
  const Run& run = *evidence.run;
  if (has_all_rows) add_unmatched_rules(run.limits, diagnosis);
  if (run.limits.empty() &&
      (evidence.had_limits || (run.record && run.record->purpose.has_limits))) {
    diagnosis.incompleteness.push_back(fmt::format(
        "run {} had limits, but no run record holds them; give them with --limits", run.id));
  }
}

bool selects_whole_runs(const Filter& where) {
  return std::ranges::all_of(where, [](const ColumnFilter& filter) {
    return is_among(filter.column, "run_id label file");
  });
}

void choose_good_hosts(Diagnosis& diagnosis) {
  std::set<std::string> suspects;
  for (const Finding& found : diagnosis.findings) suspects.insert({found.host, found.peer});
  std::ranges::copy_if(diagnosis.hosts, std::back_inserter(diagnosis.good_hosts),
                       [&](const std::string& host) { return !suspects.contains(host); });
  std::map<std::pair<std::string, std::string>, std::string> alike;  // by check and host
  for (const Distribution& spread : diagnosis.distributions) {
    const auto good = std::ranges::find_if(
        spread.members, [&](const Finding& member) { return !suspects.contains(member.host); });
    if (good == spread.members.end()) continue;
    for (const Finding& member : spread.members) {
      if (suspects.contains(member.host))
        alike.try_emplace({member.check, member.host}, good->host);
    }
  }
  for (Finding& found : diagnosis.findings) {
    found.good_host = alike[{found.check, found.host}];
    if (found.good_host.empty() && !diagnosis.good_hosts.empty())
      found.good_host = diagnosis.good_hosts.front();
  }
}

void sort_hosts(Cells& hosts) {
  std::ranges::sort(hosts, is_host_before);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
}

std::string first_few(const Cells& names, std::string_view noun) {
  constexpr std::size_t kMostNamed = 4;
  return names.size() > kMostNamed ? counted(names.size(), noun) : join(names, ", ");
}

void note_limits_of_the_evidence(const Filter& where, Diagnosis& diagnosis) {
  if (diagnosis.hosts.size() == 2) {
    diagnosis.notes.emplace_back(
        "With only two hosts, outliers cannot be identified. Use --limits to set absolute "
        "thresholds.");
  }
  if (!diagnosis.uncompared.empty()) {
    diagnosis.notes.push_back(fmt::format(
        "Some checks could not compare these hosts, because no peer has the same hardware: {}.",
        first_few(diagnosis.uncompared, "host")));
  }
  if (!selects_whole_runs(where))
    diagnosis.notes.emplace_back("Only the rows that pass --where are judged.");
}

}  // namespace

std::string_view name_of(HealthVerdict verdict) {
  constexpr std::array kNames{"ok", "slow", "limit", "missing", "wrong"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Scope scope) {
  constexpr std::array kNames{"host", "link", "switch", "cluster"};
  return kNames.at(static_cast<std::size_t>(scope));
}

double Finding::shortfall() const {
  if (!value || !baseline) return 0;
  if (scale == Scale::percent_lost) return (*value - *baseline) / 100;
  const bool is_rate = scale == Scale::rate;
  if ((is_rate ? *baseline : *value) <= 0) return 0;
  return 1 - (is_rate ? *value / *baseline : *baseline / *value);
}

std::optional<Diagnosis> diagnose(const Results& results, const Rules& limits,
                                  const std::optional<SlurmTopology>& topology) {
  const bool runs_are_named =
      std::ranges::count(results.where, "run_id", &ColumnFilter::column) > 0;
  Diagnosis diagnosis;
  std::size_t judged = 0;
  std::size_t superseded = 0;
  Cells earlier;
  for (FileSet& set : runs_by_file_set(results, limits)) {
    if (set.runs.empty() && results.where.empty())
      diagnosis.files_without_hosts.push_back(set.name);
    LaterRuns later(!limits.empty());
    for (Evidence& run : set.runs) {
      if (topology) run.topology = &*topology;
      const bool is_latest = &run == set.runs.data() || runs_are_named;
      Diagnosis own = judge_run(run);
      if (is_latest && limits.empty())
        require_recorded_limits(run, selects_whole_runs(results.where), own);
      const bool counts = add_run(own, later, is_latest, diagnosis);
      ++(counts ? judged : superseded);
      if (counts && !is_latest) earlier.push_back(run.run_id);
      if (!runs_are_named && &run != &set.runs.back()) later.add(run, own);
    }
  }
  if (judged == 0) return std::nullopt;
  for (const ResultFile& file : results.files) {
    if (file.is_incomplete && file.empty())
      diagnosis.incompleteness.push_back(file.path + " holds no results");
  }
  keep_selected_hosts(results.where, diagnosis);
  if (diagnosis.hosts.empty() && diagnosis.passed()) return std::nullopt;
  order_by_check(diagnosis.distributions);
  sort_hosts(diagnosis.hosts);
  sort_hosts(diagnosis.uncompared);
  if (diagnosis.distributions.empty() && diagnosis.inventoried.empty() && diagnosis.passed())
    diagnosis.incompleteness.emplace_back("no row has a value");
  add_unmatched_rules(limits, diagnosis);
  collect_findings(diagnosis);
  choose_good_hosts(diagnosis);
  note_limits_of_the_evidence(results.where, diagnosis);
  if (!earlier.empty()) {
    diagnosis.notes.push_back(
        fmt::format("Values that the last run did not measure are taken from earlier runs: {}.",
                    first_few(earlier, "run")));
  }
  if (superseded > 0) {
    diagnosis.notes.push_back(
        fmt::format("Later runs supersede {}; --where run_id=ID picks any run.",
                    counted(superseded, "earlier run")));
  }
  return diagnosis;
}

std::string slurm_list(const Cells& hosts, const Diagnosis& diagnosis) {
  Cells names;
  for (const std::string& host : hosts) {
    const auto known = diagnosis.slurm_names.find(std::string(real_host(host)));
    names.emplace_back(known != diagnosis.slurm_names.end() ? known->second
                                                            : short_host_name(real_host(host)));
  }
  return slurm_host_list(names);
}

std::string exclude_list(const Diagnosis& diagnosis) {
  Cells hosts;
  for (const Finding& found : diagnosis.findings) {
    if (found.scope == Scope::host) hosts.push_back(found.host);
  }
  return slurm_list(hosts, diagnosis);
}

}  // namespace nbodymark
