#include "src/sweep/timing/timer.hpp"

#include <algorithm>
#include <numeric>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {

SeriesTimer::SeriesTimer(const Communicator& processes, Fabric& fabric, const Series& series,
                         Watchdog& watchdog)
    : processes_(processes),
      fabric_(fabric),
      series_(series),
      method_(series.method),
      watchdog_(watchdog),
      buffers_(fabric, series, processes.rank()) {
  fabric.select(*series.benchmark);
}

CallResult SeriesTimer::measure(const Size& size, bool in_place) {
  buffers_.select(size, in_place);
  CallResult result{.size = size, .in_place = in_place};
  check(result);
  result.times.iterations = warm_up(series_.block_bytes(size));

  const bool judges_arrivals = method_.clocks_each_call && method_.barriers > 0;
  const ClockReading before = judges_arrivals ? read_root_clock(processes_) : ClockReading{};
  const double own_us = 1e6 * time_calls(result.times.iterations) / series_.benchmark->legs;
  const ClockReading after = judges_arrivals ? read_root_clock(processes_) : ClockReading{};

  const std::vector<double> means_us = processes_.all_gather(own_us);
  result.times.first_us = means_us.front();
  result.times.least_us = std::ranges::min(means_us);
  result.times.most_us = std::ranges::max(means_us);
  result.times.mean_us = std::accumulate(means_us.begin(), means_us.end(), 0.0) / processes_.size();

  // A second loop, so that its clock readings do not slow the first.
  if (!method_.clocks_each_call && method_.samples_calls)
    time_each_call(result.times.iterations, 0);
  if (method_.clocks_each_call || method_.samples_calls) add_percentiles(result);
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
    if (method_.iterations) return *method_.iterations;
    const auto affordable =
        static_cast<std::uint64_t>(std::min(1 + method_.repetitions.seconds / call_seconds, 1e18));
    return std::min({method_.repetitions.calls_for(block_bytes), affordable,
                     block_bytes >= previous_bytes_ ? previous_count_ : UINT64_MAX});
  };
  if (!method_.iterations) {
    // IMB's trial run of up to a second, which also brings large messages to their steady state.
    const double trial_calls = std::min(1 / call_seconds, static_cast<double>(planned()));
    if (trial_calls >= 2)
      call_seconds = processes_.max(time_calls(static_cast<std::uint64_t>(trial_calls)));
  }
  const std::uint64_t calls = method_.warmup_calls.value_or(
      std::max(planned() / 10, std::min<std::uint64_t>(10, planned())));
  if (calls > 0) time_calls(calls);
  previous_count_ = planned();
  previous_bytes_ = block_bytes;
  return previous_count_;
}

double SeriesTimer::time_calls(std::uint64_t count) {
  return method_.clocks_each_call ? time_each_call(count, method_.barriers)
                                  : time_whole_loop(count);
}

double SeriesTimer::time_each_call(std::uint64_t count, int barriers) {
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
    for (int done = 0; done < barriers; ++done) processes_.barrier();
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
  if (method_.graph_launches > 0) loop = fabric_.record(loop);
  const std::uint64_t launches = std::max<std::uint64_t>(method_.graph_launches, 1);
  processes_.barrier();
  processes_.barrier();
  const double start = mpi_seconds();
  for (std::uint64_t launch = 0; launch < launches; ++launch) loop();
  fabric_.wait();
  return (mpi_seconds() - start) / static_cast<double>(count) / static_cast<double>(launches);
}

void SeriesTimer::add_percentiles(CallResult& result) {
  processes_.max(durations_);
  result.times.p50_us = 1e6 * median(durations_) / series_.benchmark->legs;
  if (durations_.size() >= 100)
    result.times.p99_us = 1e6 * percentile(durations_, 99) / series_.benchmark->legs;
}

void SeriesTimer::check(CallResult& result) {
  if (method_.check_passes == 0 || !buffers_.checkable()) return;
  std::vector<std::uint64_t> wrong(series_.local_ranks());
  for (std::uint64_t pass = 0; pass < method_.check_passes; ++pass) {
    buffers_.check(pass, wrong);
    watchdog_.beat();
  }
  result.wrong_by_rank.resize(series_.ranks);
  for (int local = 0; local < series_.local_ranks(); ++local) {
    const std::vector<std::uint64_t> by_process = processes_.all_gather(wrong[local]);
    for (int process = 0; process < processes_.size(); ++process) {
      result.wrong_by_rank[process * series_.local_ranks() + local] = by_process[process];
    }
  }
}

}  // namespace nbodymark
