// Which launches of the files are judged, and what their run records say.

#include <algorithm>
#include <filesystem>

#include "nbodymark/core/text.hpp"
#include "src/report/health/row_reader.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

/// Files that share their launches: the job's three, or any other alone.
class FileSet {
 public:
  void read(const std::string& path, const Selection& selection, const Rules& limits,
            bool is_quiet) {
    std::string text = read_selected_file(path, selection);
    const auto kind = kind_of_csv(text, {});
    if (!kind) return;
    ResultReader file(std::move(text), path, *kind, {}, is_quiet);
    const auto counts =
        read_host_rows(file, path, selection.where, limits,
                       [&](const std::string& run_id) -> Launch& { return launches_[run_id]; });
    Cells& order = orders_.emplace_back();
    for (const auto& [run_id, count] : counts) order.push_back(run_id);
    add_records({file, path}, {counts.begin(), counts.end()}, order);
  }

  void move_judged(const Filter& where, Launches& chosen) {
    const auto by_id = std::ranges::find(where, "run_id", &ColumnFilter::column);
    const auto is_candidate = [&](const std::string& run_id) {
      const Launch& launch = launches_[run_id];
      if (!launch.names.empty()) return launch.has_selected_rows;
      // One that died before its first row must not let an earlier launch pass for it.
      return rowless_.contains(run_id) &&
             (where.empty() || (by_id != where.end() && by_id->passes(run_id)));
    };
    std::set<std::string> candidates;
    std::set<std::string> superseded;
    for (Cells& order : orders_) {
      std::erase_if(order, std::not_fn(is_candidate));
      candidates.insert(order.begin(), order.end());
      if (!order.empty()) superseded.insert(order.begin(), order.end() - 1);
    }
    // Where no file has both of two launches, their run_ids begin with the time.
    const auto last = std::ranges::max_element(candidates, {}, [&](const std::string& run_id) {
      return std::pair(!superseded.contains(run_id), run_id);
    });
    for (const std::string& run_id : candidates) {
      if (by_id == where.end() && run_id != *last) {
        ++chosen.passed_over;
        continue;
      }
      chosen.judged.push_back(std::move(launches_[run_id]));
    }
  }

 private:
  /// Returns whether the run is in doubt.
  bool judge_completeness(const Completeness& file, const std::string& run_id, const RowCount& rows,
                          const LaunchPlan* plan) {
    const auto doubt = file.doubt(run_id, rows, plan);
    if (doubt) launches_[run_id].cut_short.push_back(*doubt);
    return doubt.has_value();
  }

  void add_records(const Completeness& file, const std::map<std::string, RowCount>& counts,
                   Cells& order) {
    const std::string& csv = file.path();
    std::map<std::string, RowCount> unrecorded = counts;
    Cells after_last_rows;
    for (LaunchPlan& plan : read_launch_plans(find_run_records(csv))) {
      const RowCount rows = counts.contains(plan.run_id) ? counts.at(plan.run_id) : RowCount();
      unrecorded.erase(plan.run_id);
      launches_[plan.run_id].recorded_hosts = std::move(plan.hosts);
      const bool is_cut = judge_completeness(file, plan.run_id, rows, &plan);
      const bool is_of_hosts =
          is_health_file(csv) || std::ranges::any_of(plan.command, [](const std::string& word) {
            return word.starts_with("--each") || word == "--pairs";
          });
      if (rows.all > 0) after_last_rows.clear();
      if (rows.all == 0 && is_cut && is_of_hosts) after_last_rows.push_back(plan.run_id);
    }
    for (const auto& [run_id, rows] : unrecorded) judge_completeness(file, run_id, rows, nullptr);
    order.insert(order.end(), after_last_rows.begin(), after_last_rows.end());
    rowless_.insert(after_last_rows.begin(), after_last_rows.end());
  }

  std::map<std::string, Launch> launches_;  ///< by run_id
  std::vector<Cells> orders_;               ///< each file's run_ids, the earliest first
  std::set<std::string> rowless_;
};

bool is_on_one_host(const Launch& launch) {
  std::set<std::string_view> hosts;
  for (const HostRecord& host : launch.recorded_hosts) hosts.insert(host.name);
  if (!hosts.empty()) return hosts.size() == 1;
  for (const auto& [check, has_rows] : launch.has_rows) {
    for (std::size_t at = 0; at < has_rows.size(); ++at) {
      if (has_rows[at]) hosts.insert(real_host(launch.names[at]));
    }
  }
  return hosts.size() <= 1;
}

}  // namespace

Launches read_launches(const Selection& selection, const Rules& limits, bool is_quiet) {
  std::map<fs::path, FileSet> sets;
  for (const std::string& named : selection.files) {
    for (const std::string& path : files_named_by(named)) {
      sets[is_health_file(path) ? fs::absolute(path).lexically_normal().parent_path()
                                : fs::path(path)]
          .read(path, selection, limits, is_quiet);
    }
  }
  Launches launches;
  for (auto& [path, set] : sets) {
    const std::size_t before = launches.judged.size();
    set.move_judged(selection.where, launches);
    if (launches.judged.size() == before && selection.where.empty() && !is_quiet)
      launches.without_rows.push_back(path.string() + " has no row of a host, and is not judged.");
  }
  for (Launch& launch : launches.judged) launch.ranks_stand_in = is_on_one_host(launch);
  return launches;
}

}  // namespace nbodymark
