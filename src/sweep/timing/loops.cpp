#include "src/sweep/timing/loops.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "src/sweep/timing/overlap.hpp"

namespace nbodymark {

void Loops::start_together() {
  backend_.open();
  team_.all.barrier();
  team_.all.barrier();
}

inline void Loops::issue_call(std::uint64_t call) {
  backend_.run(buffers_.calls(call));
  if (!method_.waits_each_call) return;
  backend_.wait();
  if (method_.timed_barrier) team_.all.barrier();
}

inline void Loops::issue(std::uint64_t iteration) {
  const std::uint64_t batch = method_.batch_calls;
  if (batch == 1) return issue_call(iteration);
  backend_.run_as_group([&] {
    for (std::uint64_t call = 0; call < batch; ++call) issue_call(iteration * batch + call);
  });
}

inline void Loops::before_call(std::uint64_t iteration) {
  if (!method_.checks_each_call) return;
  check_.use_new_data();
  check_.prepare(iteration, true);
  team_.group.barrier();  // or the call's time would hold another rank's checking
}

inline void Loops::after_call(int barriers) {
  watchdog_.beat();
  for (int done = 0; done < barriers; ++done) team_.group.barrier();
  if (method_.checks_each_call) check_.inspect();
}

inline void Loops::count_queued(std::uint64_t calls) {
  constexpr double kSecondsBetweenMarks = 0.25;
  unmarked_seconds_ += call_seconds_ * static_cast<double>(calls);
  if (unmarked_seconds_ < kSecondsBetweenMarks) return;
  unmarked_seconds_ = 0;
  backend_.mark_progress([&watchdog = watchdog_] { watchdog.beat(); });
}

void Loops::make_first_call() {
  if (!backend_.rules().connects_lazily) return;
  backend_.run(buffers_.calls(0));
  backend_.wait();
  watchdog_.beat();
}

double Loops::time_one_call(const std::function<void()>& before_entry) {
  if (const int threads = method_.messaging.most_threads(); threads > 0)
    return call_seconds_ = time_trips_on_threads(threads);
  SweepBackend::Action call = [&] { backend_.run(buffers_.calls(0)); };
  if (method_.graph_launches > 0) call = backend_.record(call);
  start_together();
  before_entry();
  const MpiStopwatch clock;
  call();
  backend_.wait();
  call_seconds_ = clock.seconds();
  backend_.close();
  watchdog_.beat();
  return call_seconds_;
}

double Loops::time(std::uint64_t iterations) {
  if (method_.messaging.most_threads() > 0) return time_trips_on_threads(iterations);
  if (method_.threads > 1) return time_queueing_on_threads(iterations);
  return method_.clocks_each_call ? time_each_call(iterations, method_.barriers)
                                  : time_whole_loop(iterations);
}

double Loops::time_each_call(std::uint64_t iterations, int barriers) {
  arrivals.assign(iterations, 0);
  durations.assign(iterations, 0);
  start_together();
  const MpiStopwatch whole_loop;
  for (std::uint64_t iteration = 0; iteration < iterations; ++iteration) {
    before_call(iteration);
    const double start = mpi_seconds();
    issue(iteration);
    backend_.wait();
    durations[iteration] = mpi_seconds() - start;
    arrivals[iteration] = start;
    after_call(barriers);
  }
  const double whole_seconds = whole_loop.seconds();
  backend_.close();
  if (method_.counts_clock_readings) return whole_seconds / static_cast<double>(iterations);
  for (double& seconds : durations) seconds /= static_cast<double>(method_.batch_calls);
  return std::accumulate(durations.begin(), durations.end(), 0.0) / static_cast<double>(iterations);
}

double Loops::time_whole_loop(std::uint64_t iterations) {
  SweepBackend::Action loop = [&] {
    unmarked_seconds_ = 0;
    for (std::uint64_t iteration = 0; iteration < iterations; ++iteration) {
      issue(iteration);
      watchdog_.beat();
      count_queued(method_.batch_calls);
    }
  };
  if (method_.graph_launches > 0) {
    loop = [this, iterations, graph = backend_.record(loop)] {
      graph();
      watchdog_.beat();
      count_queued(iterations * method_.batch_calls);
    };
    unmarked_seconds_ = 0;
  }
  const std::uint64_t launches = std::max<std::uint64_t>(method_.graph_launches, 1);
  start_together();
  const MpiStopwatch clock;
  for (std::uint64_t launch = 0; launch < launches; ++launch) loop();
  backend_.wait();
  const double seconds = clock.seconds();
  backend_.close();
  return seconds / static_cast<double>(iterations * method_.batch_calls) /
         static_cast<double>(launches);
}

Overlap Loops::time_overlapped(std::uint64_t iterations, double compute_seconds) {
  const int pieces = std::max(method_.polls, 1);
  const bool as_osu = method_.overlaps_as_osu;
  const double to_mean_us = 1e6 / static_cast<double>(iterations);
  if (method_.overlap == OverlapRule::target && team_.group.rank() == 0) compute_seconds = 0;
  Computation computation(as_osu, compute_seconds / pieces);
  Overlap mean;
  overlapped_durations.assign(iterations, 0);
  start_together();
  for (std::uint64_t iteration = 0; iteration < iterations; ++iteration) {
    before_call(iteration);
    const double start = mpi_seconds();
    double now = start;
    // OSU reads the clock again between the parts, and only the overall time holds those gaps.
    const auto gap = [&] { now = as_osu ? mpi_seconds() : now; };
    const auto charge = [&](double& part_us) {
      const double before = std::exchange(now, mpi_seconds());
      part_us += (now - before) * to_mean_us;
    };
    gap();
    backend_.run(buffers_.calls(iteration));
    charge(mean.start_us);
    gap();
    for (int piece = 0; piece < pieces; ++piece) {
      computation.run();
      charge(mean.compute_us);
      if (method_.polls == 0) break;
      backend_.poll();
      charge(mean.poll_us);
    }
    gap();
    backend_.wait();
    if (method_.timed_barrier) team_.all.barrier();
    charge(mean.wait_us);
    gap();
    overlapped_durations[iteration] = now - start;
    mean.overall_us += (now - start) * to_mean_us;
    after_call(as_osu ? 1 : method_.barriers);
  }
  backend_.close();
  return mean;
}

}  // namespace nbodymark
