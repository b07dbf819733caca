#include "src/sweep/run/runner.hpp"

#include <algorithm>
#include <utility>

#include "src/sweep/replay/replay.hpp"
#include "src/sweep/run/rows.hpp"
#include "src/sweep/timing/timer.hpp"

namespace nbodymark {
namespace {

Communicator in_order(const Communicator& world, const std::vector<int>& order) {
  if (std::ranges::is_sorted(order)) return world;
  return world.split(0, static_cast<int>(std::ranges::find(order, world.rank()) - order.begin()))
      .value();
}

}  // namespace

Runner::Runner(Session& session, SweepBackendKind& kind, const RunDescription& run,
               std::unique_ptr<Table> table)
    : watchdog_(session.watchdog),
      kind_(kind),
      run_(run),
      ordered_(in_order(session.job.world, run.order)) {
  if (ordered_.is_root()) recorder_.emplace(session, run, std::move(table));
}

void Runner::run(const std::vector<Series>& plan, std::uint64_t first_trial, std::uint64_t cycles) {
  if (recorder_) recorder_->begin_sweep(plan);
  for (const Series& series : plan) {
    if (recorder_) recorder_->begin_series(series);
    run_series(series, first_trial, cycles);
    if (recorder_) recorder_->end_series(series, &series == &plan.back() ? nullptr : &series + 1);
  }
}

void Runner::run_series(const Series& series, std::uint64_t first_trial, std::uint64_t cycles) {
  const std::string setting_up = fmt::format("setting up {}", series.operation->imb_name);
  watchdog_.watch(setting_up, ordered_.size());
  Members& members = members_[{series.processes, series.groups}];
  if (!std::exchange(members.is_split, true))
    members.all = ordered_.first_ranks(series.all_processes());
  std::vector<int> working(run_.order.begin(), run_.order.begin() + series.all_processes());
  std::ranges::sort(working);
  watchdog_.watch(setting_up, working);

  watchdog_.run_on_first(ordered_, series.all_processes(), [&] {
    const Communicator& all = members.all.value();
    if (!members.backend) {
      members.group = series.groups == 1 ? all : all.split(all.rank() / series.processes);
      members.backend = kind_.connect(members.group.value());
    }
    const std::unique_ptr<SweepBackend> fusing =
        series.fusion_bytes
            ? make_fusing_backend(*members.backend, series.local_ranks(),
                                  fusion_groups(run_.tensor_bytes, *series.fusion_bytes))
            : nullptr;
    SeriesTimer timer({all, members.group.value()}, fusing ? *fusing : *members.backend, series,
                      watchdog_);
    std::string known_fault = kind_.known_fault(series);
    for (std::uint64_t cycle = 0; cycle < cycles; ++cycle) {
      for (const Size& size : series.sizes) {
        std::vector<CallResult> placements;
        for (const bool in_place : series.method.in_place) {
          watchdog_.watch(describe_call(series, size), working);
          const double seconds = timer.probe(size, in_place);
          // A group that is done, or the target of one-sided calls, waits out the others' loop.
          if (series.groups > 1 || series.operation->one_sided)
            watchdog_.watch(describe_call(series, size), working, 4 * seconds);
          placements.push_back(timer.measure());
        }
        if (recorder_) recorder_->add(series, placements, first_trial + cycle);
        if (!known_fault.empty() && placements.front().wrong() > 0U)
          print_note(std::exchange(known_fault, ""));
      }
    }
  });
}

}  // namespace nbodymark
