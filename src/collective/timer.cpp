#include "src/collective/timer.hpp"

#include <algorithm>
#include <numeric>

#include "nbodymark/collective/sizes.hpp"
#include "nbodymark/stats/median.hpp"

namespace nbodymark {

SeriesTimer::SeriesTimer(const Communicator& processes, Fabric& fabric, const FabricRules& rules,
                         const Series& series, const SweepOptions& options, Watchdog& watchdog)
    : processes_(processes),
      fabric_(fabric),
      series_(series),
      options_(options),
      watchdog_(watchdog),
      buffers_(fabric, rules, series, options, processes.rank()),
      legs_(series.operation->id == OperationId::pingpong ? 2 : 1) {}

CallResult SeriesTimer::measure(std::size_t block_elements, bool in_place) {
  buffers_.select(block_elements, in_place);
  CallResult result{.block_elements = block_elements, .in_place = in_place};
  check(result);
  result.times.iterations = warm_up(series_.block_bytes(block_elements));

  const bool judges_arrivals = clocks_each_call() && options_.sync;
  const ClockReading before = judges_arrivals ? read_root_clock(processes_) : ClockReading{};
  const double own_us = 1e6 * time_calls(result.times.iterations) / legs_;
  const ClockReading after = judges_arrivals ? read_root_clock(processes_) : ClockReading{};

  const std::vector<double> means_us = processes_.all_gather(own_us);
  result.times.first_us = means_us.front();
  result.times.least_us = std::ranges::min(means_us);
  result.times.most_us = std::ranges::max(means_us);
  result.times.mean_us = std::accumulate(means_us.begin(), means_us.end(), 0.0) / processes_.size();
  if (options_.timing == Timing::pipelined) return result;

  if (clocks_each_call()) {
    add_percentiles(result);
  } else if (options_.output ||
             options_.pairs) {  // a second loop, so that its clock readings do not slow the first
    time_each_call(result.times.iterations, false);
    add_percentiles(result);
  }
  if (judges_arrivals) {
    result.late =
        find_late_process(processes_, arrivals_, before, after, result.times.p50_us.value() / 1e6);
  }
  return result;
}

/// Returns how many calls to time.
std::uint64_t SeriesTimer::warm_up(std::size_t block_bytes) {
  double call_seconds = processes_.max(time_calls(1));
  const auto planned = [&] {
    if (options_.iterations) return *options_.iterations;
    const auto affordable =
        static_cast<std::uint64_t>(std::min(1 + options_.repetitions.seconds / call_seconds, 1e18));
    return std::min({repetitions_for(block_bytes, options_.repetitions), affordable,
                     block_bytes >= previous_bytes_ ? previous_count_ : UINT64_MAX});
  };
  if (!options_.iterations) {
    // IMB's trial run of up to a second, which also brings large messages to their steady state.
    const double trial_calls = std::min(1 / call_seconds, static_cast<double>(planned()));
    if (trial_calls >= 2)
      call_seconds = processes_.max(time_calls(static_cast<std::uint64_t>(trial_calls)));
  }
  const std::uint64_t calls = options_.warmup_calls.value_or(
      std::max(planned() / 10, std::min<std::uint64_t>(10, planned())));
  if (calls > 0) time_calls(calls);
  previous_count_ = planned();
  previous_bytes_ = block_bytes;
  return previous_count_;
}

bool SeriesTimer::clocks_each_call() const {
  return options_.timing == Timing::barrier && series_.operation->imb_messages == 0 &&
         series_.operation->id != OperationId::barrier;
}

double SeriesTimer::time_calls(std::uint64_t count) {
  return clocks_each_call() ? time_each_call(count, options_.sync) : time_whole_loop(count);
}

double SeriesTimer::time_each_call(std::uint64_t count, bool with_barriers) {
  arrivals_.assign(count, 0);
  durations_.assign(count, 0);
  processes_.barrier();
  processes_.barrier();
  for (std::uint64_t iteration = 0; iteration < count; ++iteration) {
    const std::span<const Call> calls = buffers_.calls(iteration);
    const double start = mpi_seconds();
    fabric_.run(calls);
    fabric_.wait();
    durations_[iteration] = mpi_seconds() - start;
    arrivals_[iteration] = start;
    watchdog_.beat();
    if (with_barriers) processes_.barrier();
  }
  return std::accumulate(durations_.begin(), durations_.end(), 0.0) / static_cast<double>(count);
}

double SeriesTimer::time_whole_loop(std::uint64_t count) {
  Fabric::Action loop = [&] {
    for (std::uint64_t iteration = 0; iteration < count; ++iteration) {
      fabric_.run(buffers_.calls(iteration));
      watchdog_.beat();
    }
  };
  if (options_.graph_launches > 0) loop = fabric_.record(loop);
  const std::uint64_t launches = std::max<std::uint64_t>(options_.graph_launches, 1);
  processes_.barrier();
  processes_.barrier();
  const double start = mpi_seconds();
  for (std::uint64_t launch = 0; launch < launches; ++launch) loop();
  fabric_.wait();
  return (mpi_seconds() - start) / static_cast<double>(count) / static_cast<double>(launches);
}

void SeriesTimer::add_percentiles(CallResult& result) {
  processes_.max(durations_);
  result.times.p50_us = 1e6 * median(durations_) / legs_;
  if (durations_.size() >= 100) result.times.p99_us = 1e6 * percentile(durations_, 99) / legs_;
}

void SeriesTimer::check(CallResult& result) {
  if (options_.check_passes == 0 || !buffers_.checkable()) return;
  std::vector<std::uint64_t> wrong(options_.gpus);
  for (std::uint64_t pass = 0; pass < options_.check_passes; ++pass) {
    buffers_.check(pass, wrong);
    watchdog_.beat();
  }
  result.wrong_by_rank.resize(series_.ranks);
  for (int local = 0; local < options_.gpus; ++local) {
    const std::vector<std::uint64_t> by_process = processes_.all_gather(wrong[local]);
    for (int process = 0; process < processes_.size(); ++process) {
      result.wrong_by_rank[process * options_.gpus + local] = by_process[process];
    }
  }
}

}  // namespace nbodymark
