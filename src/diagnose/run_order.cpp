#include "src/diagnose/run_order.hpp"

#include <algorithm>
#include <filesystem>

#include "nbodymark/results/load.hpp"
#include "src/diagnose/presence.hpp"

namespace nbodymark {
namespace {

bool is_on_one_host(const Evidence& evidence) {
  std::set<std::string_view> hosts;
  for (const HostRecord& host : evidence.recorded_hosts) hosts.insert(host.name);
  if (!hosts.empty()) return hosts.size() == 1;
  for (const auto& [check, has_rows] : evidence.has_rows) {
    for (std::size_t at = 0; at < has_rows.size(); ++at) {
      if (has_rows[at]) hosts.insert(real_host(evidence.names[at]));
    }
  }
  return hosts.size() <= 1;
}

/// A run that died before its first row must not let an earlier one pass for it.
bool died_unseen(const Results& results, const ResultFile& file, const RunInFile& own) {
  const Run& run = results.runs[own.run];
  const auto by_id = std::ranges::find(results.where, "run_id", &ColumnFilter::column);
  return own.rows == 0 && own.is_latest &&
         (is_health_file(file.path) || (run.record && run.record->purpose.measures_hosts)) &&
         (results.where.empty() || (by_id != results.where.end() && by_id->passes(run.id)));
}

/// Merges the files' orders. Where no file has both of two runs, their ids begin with the time.
std::vector<std::size_t> latest_first(const Results& results,
                                      std::vector<std::vector<std::size_t>> orders) {
  std::vector<std::size_t> merged;
  while (std::erase(orders, std::vector<std::size_t>()), !orders.empty()) {
    const auto lateness = [&](const std::vector<std::size_t>& own) {
      const bool is_followed = std::ranges::any_of(orders, [&](const auto& order) {
        return std::find(order.begin(), order.end() - 1, own.back()) != order.end() - 1;
      });
      return std::pair(!is_followed, results.runs[own.back()].id);
    };
    merged.push_back(std::ranges::max_element(orders, {}, lateness)->back());
    for (std::vector<std::size_t>& order : orders) std::erase(order, merged.back());
  }
  return merged;
}

FileSet read_set(const Results& results, const std::vector<const ResultFile*>& files,
                 const Rules& limits) {
  std::map<std::size_t, Evidence> by_run;
  for (const ResultFile* file : files) gather_evidence(results, *file, limits, by_run);
  FileSet set;
  std::vector<std::vector<std::size_t>> orders;
  for (const ResultFile* file : files) {
    std::vector<std::size_t>& order = orders.emplace_back();
    for (const RunInFile& own : file->runs) {
      Evidence& evidence = by_run[own.run];
      if (own.incompleteness) evidence.incompleteness.push_back(*own.incompleteness);
      const bool has_rows = !evidence.names.empty();
      if ((has_rows && evidence.has_selected_rows && (own.rows > 0 || own.is_latest)) ||
          (!has_rows && died_unseen(results, *file, own)))
        order.push_back(own.run);
    }
    // Files may have been joined in any order.
    const auto is_earlier = [&](std::size_t a, std::size_t b) {
      return results.runs[a].time < results.runs[b].time;
    };
    if (std::ranges::none_of(order,
                             [&](std::size_t run) { return results.runs[run].time.empty(); }))
      std::stable_sort(order.begin(), order.end(), is_earlier);
  }
  for (const std::size_t run : latest_first(results, std::move(orders))) {
    Evidence& evidence = set.runs.emplace_back(std::move(by_run[run]));
    evidence.run = &results.runs[run];
    evidence.run_id = results.runs[run].id;
    if (const auto& record = results.runs[run].record) evidence.recorded_hosts = record->hosts;
    evidence.ranks_stand_in = is_on_one_host(evidence);
    add_heartbeats(std::filesystem::path(files.front()->path).parent_path(), evidence);
  }
  return set;
}

Cells key_of(const Distribution& work, const std::string& host, const std::string& part) {
  return {work.members.front().check, work.rule != nullptr ? work.rule->text : work.title,
          work.column, host, part};
}

}  // namespace

std::vector<FileSet> runs_by_file_set(const Results& results, const Rules& limits) {
  namespace fs = std::filesystem;
  std::map<fs::path, std::vector<const ResultFile*>> files_of_set;
  for (const ResultFile& file : results.files) {
    files_of_set[is_health_file(file.path)
                     ? fs::absolute(file.path).lexically_normal().parent_path()
                     : fs::path(file.path)]
        .push_back(&file);
  }
  std::vector<FileSet> sets;
  for (const auto& [path, files] : files_of_set)
    sets.emplace_back(read_set(results, files, limits)).name = path.string();
  return sets;
}

void LaterRuns::add(const Evidence& run, const Diagnosis& diagnosis) {
  for (const auto* distributions : {&diagnosis.distributions, &diagnosis.limits}) {
    for (const Distribution& work : *distributions) {
      for (const Finding& member : work.members) {
        if (member.peer.empty())
          retests_.try_emplace(key_of(work, member.host, member.part),
                               Retest{member, work.members.size() > 1});
      }
    }
  }
  inventories_.add(run, diagnosis);
  runs_.push_back(&run);
  for (const auto& [check, has_rows] : run.has_rows) {
    for (std::size_t at = 0; at < has_rows.size(); ++at) {
      if (!has_rows[at]) continue;
      hosts_.emplace(check, real_host(run.names[at]));
      if (!run.run->limits.empty()) with_limits_.emplace(check, real_host(run.names[at]));
      hosts_.emplace("", real_host(run.names[at]));
    }
  }
}

bool LaterRuns::has_host(const std::string& name) const {
  return hosts_.contains({"", std::string(real_host(name))});
}

const LaterRuns::Retest* LaterRuns::retest(const Distribution& work, const std::string& host,
                                           const std::string& part) const {
  const auto found = retests_.find(key_of(work, host, part));
  return found == retests_.end() ? nullptr : &found->second;
}

bool LaterRuns::supersede(const Finding& member, const Distribution& distribution) {
  if (!has_rows_for(member)) return false;
  if (member.verdict == HealthVerdict::ok) return true;
  if (distribution.rule != nullptr && !has_given_limits_ &&
      with_limits_.contains({member.check, std::string(real_host(member.host))}))
    return true;
  const double least_share =
      std::ranges::find(kHealthMetrics, member.check, &HealthMetric::check)->least_share;
  // A small fault is within the metric's margin, so half of its own gap must be closed too.
  const double most_shortfall = std::min(1 - least_share, member.shortfall() / 2);
  if (!member.peer.empty() && member.source) {
    const Number time_us = retimed_us(member, distribution);
    return time_us && 1 - member.source->baseline / *time_us < most_shortfall;
  }
  const auto is_settled = [&](const std::string& host) {
    const Retest* later = retest(distribution, host, member.part);
    if (later == nullptr) return false;
    Finding again = later->member;
    again.baseline = member.baseline;
    return distribution.rule != nullptr || again.verdict != HealthVerdict::ok ||
           again.shortfall() < most_shortfall;
  };
  return is_settled(member.host) && (member.peer.empty() || is_settled(member.peer));
}

bool LaterRuns::supersede(const Finding& finding, const Diagnosis& earlier) {
  if (finding.check == "inventory") return inventories_.supersede(finding, earlier);
  if (finding.scope == Scope::network_switch || finding.host.empty()) {
    const auto has_most = [&](const Cells& hosts) {
      return hosts.empty() ||
             2 * std::ranges::count_if(hosts, [&](const std::string& host) {
               return hosts_.contains({finding.check, std::string(real_host(host))});
             }) > std::ssize(hosts);
    };
    return !runs_.empty() && has_most(earlier.hosts) && has_most(finding.below);
  }
  if (!has_rows_for(finding)) return false;
  if (finding.verdict != HealthVerdict::wrong || finding.part == kDriverPart) return true;
  std::size_t works = 0;
  std::size_t repeated = 0;
  for (const Distribution& work : earlier.distributions) {
    if (work.members.front().check != finding.check) continue;
    const Retest* later = retest(work, finding.host, finding.part);
    ++works;
    repeated += later != nullptr && (later->has_peer || earlier.hosts.size() == 1) ? 1 : 0;
  }
  // Hosts of other hardware have distributions of their own, but all links share theirs.
  return repeated == works || (repeated > 0 && finding.check != "links");
}

Number LaterRuns::retimed_us(const Finding& link, const Distribution& work) {
  for (const Evidence* run : runs_) {
    const auto a = run->number_of_name.find(link.host);
    const auto b = run->number_of_name.find(link.peer);
    if (a == run->number_of_name.end() || b == run->number_of_name.end()) continue;
    for (const HostSeries& series : run->series) {
      if (series.metric == nullptr || series.check != "links" || series.title != work.title)
        continue;
      const SubjectTrials& all = trials_.try_emplace(&series, series.samples).first->second;
      const Subject pair = std::minmax(a->second, b->second);
      const auto found = std::ranges::lower_bound(all.subjects, pair);
      if (found != all.subjects.end() && *found == pair)
        return std::ranges::min(all.trials[found - all.subjects.begin()].rates);
    }
  }
  return {};
}

bool LaterRuns::has_rows_for(const Finding& finding) {
  if (finding.check == "presence") return has_host(finding.host);
  const std::string host(real_host(finding.host));
  if (finding.peer.empty() || real_host(finding.peer) == host)
    return hosts_.contains({finding.check, host});
  for (std::size_t at = 0; at < runs_.size(); ++at) {
    const Evidence& run = *runs_[at];
    if (at == pairs_.size()) pairs_.push_back(run.timed_pairs());
    const auto a = run.number_of_name.find(finding.host);
    const auto b = run.number_of_name.find(finding.peer);
    if (a != run.number_of_name.end() && b != run.number_of_name.end() &&
        pairs_[at].contains(std::minmax(a->second, b->second)))
      return true;
  }
  return false;
}

}  // namespace nbodymark
