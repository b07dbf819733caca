#include "src/report/dataset/cut_launches.hpp"

#include <algorithm>
#include <set>

#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/run_record.hpp"

namespace nbodymark {
namespace {

/// The arguments, with "--flag=value" as two.
Cells arguments_of(const LaunchPlan& plan) {
  Cells words;
  for (const std::string& word : plan.command) {
    if (&word == plan.command.data()) continue;
    const auto equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    words.push_back(word.substr(0, equals));
    if (equals != std::string::npos) words.push_back(word.substr(equals + 1));
  }
  return words;
}

/// The flags that decide which rows a launch writes, each with its value, in no order.
Cells work_of(const LaunchPlan& plan) {
  Cells flags;
  for (const std::string& word : arguments_of(plan))
    (flags.empty() || word.starts_with("--") ? flags.emplace_back() : flags.back()) += word + ' ';
  std::erase_if(flags, [](const std::string& flag) {
    return is_among(split(flag, ' ').front(), "--resume --timeout --output");
  });
  std::ranges::sort(flags);
  return flags;
}

std::string label_of(const LaunchPlan& plan) {
  const Cells words = arguments_of(plan);
  const auto flag = std::ranges::find(words, "--label");
  return words.end() - flag > 1 ? flag[1] : "";
}

/// A filter on any other column says nothing of rows that were never written.
bool is_selected(const UnfinishedRun& run, const Selection& selection) {
  return std::ranges::all_of(selection.where, [&](const auto& filter) {
    const auto cell = run.cell(filter.column);
    return !cell || filter.passes(*cell);
  });
}

}  // namespace

std::vector<UnfinishedRun> find_cut_launches(const Completeness& csv,
                                             const std::vector<LaunchPlan>& plans,
                                             const std::map<std::string, LaunchRows>& launches,
                                             const Selection& selection) {
  const auto rows_of = [&](const LaunchPlan& plan) {
    return launches.contains(plan.run_id) ? launches.at(plan.run_id) : LaunchRows{};
  };
  const auto is_whole = [&](const LaunchPlan& plan) {
    return !csv.doubt(plan.run_id, rows_of(plan).count, &plan);
  };

  // Records outlive a CSV that was deleted or moved away, and then have no rows in the next.
  const auto first_with_rows = std::ranges::find_if(
      plans, [&](const LaunchPlan& plan) { return rows_of(plan).count.all > 0; });
  auto first_judged = plans.begin();
  for (auto plan = plans.begin(); plan != plans.end(); ++plan) {
    if (plan <= first_with_rows && plan->starts_csv.value_or(true)) first_judged = plan;
    if (rows_of(*plan).is_in_base) first_judged = plan + 1;
  }

  std::vector<UnfinishedRun> cut;
  const auto judge = [&](const UnfinishedRun& run, const RowCount& rows, const LaunchPlan* plan) {
    const auto doubt = csv.doubt(run.run_id.value(), rows, plan);
    if (!doubt || !is_selected(run, selection)) return;
    print_warning(*doubt);
    cut.push_back(run);
  };
  for (auto plan = first_judged; plan != plans.end(); ++plan) {
    const LaunchRows rows = rows_of(*plan);
    const auto completes = [&](const LaunchPlan& later) {
      return std::ranges::count(later.command, "--resume") > 0 && is_whole(later) &&
             later.ranks == plan->ranks && work_of(later) == work_of(*plan);
    };
    if (is_whole(*plan) || std::any_of(plan + 1, plans.end(), completes)) continue;
    judge({csv.path(), plan->run_id, rows.count.all > 0 ? rows.label : label_of(*plan)}, rows.count,
          &*plan);
  }
  std::set<std::string_view> recorded;
  for (const LaunchPlan& plan : plans) recorded.insert(plan.run_id);
  for (const auto& [run_id, rows] : launches) {
    if (!recorded.contains(run_id) && !rows.is_in_base)
      judge({csv.path(), run_id, rows.label}, rows.count, nullptr);
  }
  return cut;
}

}  // namespace nbodymark
