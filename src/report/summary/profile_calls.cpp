#include <algorithm>
#include <cmath>

#include "nbodymark/results/profile.hpp"
#include "src/report/summary/sections.hpp"

namespace nbodymark {
namespace {

struct FunctionCost {
  std::string function;
  double calls = 0;
  double bytes = 0;
  double seconds = 0;
};

/// The costliest first.
std::vector<FunctionCost> costs_of(const ProfiledRun& run) {
  std::vector<FunctionCost> costs;
  for (const CallsRow& calls : run.calls) {
    auto cost = std::ranges::find(costs, calls.function, &FunctionCost::function);
    if (cost == costs.end()) cost = costs.insert(cost, {calls.function});
    cost->calls += static_cast<double>(calls.calls);
    cost->bytes += static_cast<double>(calls.total_bytes);
    cost->seconds += calls.seconds;
  }
  std::ranges::stable_sort(costs, std::greater(), &FunctionCost::seconds);
  return costs;
}

}  // namespace

void add_profile_summary(const Results& results, Document& document, Messages& messages) {
  Section table("calls", "",
                {{.name = "function", .is_key = true},
                 {"percent_of_runtime", "%"},
                 {"seconds_per_rank", "s"},
                 {"calls"},
                 {"mean_bytes", "B"},
                 {"total_bytes", "B"},
                 {"application", "", Display::only_in_json},
                 {"ranks", "", Display::only_in_json}},
                Showing::first);
  std::vector<ProfiledRun> runs;
  try {
    runs = profiled_runs(results, messages);
  } catch (const Error& error) {
    messages.warn("the calls are left out, because {}", error.what());
  }
  if (runs.empty()) return;
  const ProfiledRun& run = runs.back();
  const auto percent = [&](double seconds) { return 100 * seconds / run.runtime; };
  Cells lines{
      fmt::format("{} spent {:.1f}% of its {:.3g} s in MPI, on {}{}.", run.application,
                  percent(run.mpi_seconds), run.runtime, counted(run.ranks, "rank"),
                  runs.size() > 1 ? fmt::format(", in the last of {} runs", runs.size()) : "")};
  Cells costliest;
  for (const FunctionCost& cost : costs_of(run)) {
    const double share = percent(cost.seconds / run.ranks);
    if (costliest.size() < 3 && (costliest.empty() || share >= 0.05))
      costliest.push_back(fmt::format("{} ({:.1f}%)", cost.function, share));
    table.add_row({cost.function, share, cost.seconds / run.ranks, cost.calls,
                   std::round(cost.bytes / std::max(cost.calls, 1.0)), cost.bytes, run.application,
                   1.0 * run.ranks});
  }
  if (!costliest.empty())
    lines.push_back(fmt::format("Most of that went to {}.", join(costliest, ", ")));
  if (run.ranks > 1) {
    const double excess = std::max(0.0, run.busiest_seconds - (run.runtime - run.mpi_seconds));
    lines.push_back(fmt::format(
        "Load imbalance costs at least {:.1f}% of the runtime: rank {} computed {:.2g} s longer "
        "than the mean.",
        percent(excess), results["busiest_rank"].cell(run.row), excess));
  }
  table.title = "MPI calls, over all ranks";
  document.headline.insert(document.passed ? document.headline.end() : document.headline.begin(),
                           lines.begin(), lines.end());
  document.sections.push_back(std::move(table));
}

}  // namespace nbodymark
