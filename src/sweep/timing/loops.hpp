#pragma once

#include <cstdint>
#include <vector>

#include "nbodymark/session/watchdog.hpp"
#include "src/sweep/check/data_check.hpp"
#include "src/sweep/timing/measurement.hpp"

namespace nbodymark {

/// The processes of a series: all of them, and those of this one's group.
struct Team {
  const Communicator& all;
  const Communicator& group;
};

/// The timed loops. Each is collective, and returns this process's mean seconds per call.
class Loops {
 public:
  Loops(const Team& team, SweepBackend& backend, const Method& method, SeriesBuffers& buffers,
        DataCheck& check, Watchdog& watchdog)
      : team_(team),
        backend_(backend),
        method_(method),
        buffers_(buffers),
        check_(check),
        watchdog_(watchdog) {}

  /// Makes call 0 untimed and outside any graph, if the library connects lazily.
  void make_first_call();
  /// Times call 0 alone, even if the method repeats or batches calls.
  double time_one_call(const std::function<void()>& before_entry = [] {});
  /// Times the loop that the method asks for.
  double time(std::uint64_t iterations);
  double time_each_call(std::uint64_t iterations, int barriers);
  /// Computes for that long between each call's start and its wait.
  Overlap time_overlapped(std::uint64_t iterations, double compute_seconds);

  // Of the last time_each_call(), in seconds.
  std::vector<double> arrivals;
  std::vector<double> durations;
  std::vector<double> overlapped_durations;  ///< of the last time_overlapped()

 private:
  double time_whole_loop(std::uint64_t iterations);
  // In threaded_loops.cpp.
  double time_trips_on_threads(std::uint64_t iterations);
  double time_queueing_on_threads(std::uint64_t iterations);
  void start_together();
  void issue(std::uint64_t iteration);
  void issue_call(std::uint64_t call);
  void before_call(std::uint64_t iteration);
  void after_call(int barriers);
  /// Lets the watchdog see queued calls finish, a few times a second.
  void count_queued(std::uint64_t calls);

  Team team_;
  SweepBackend& backend_;
  const Method& method_;
  SeriesBuffers& buffers_;
  DataCheck& check_;
  Watchdog& watchdog_;
  double call_seconds_ = 0;      ///< of the last time_one_call()
  double unmarked_seconds_ = 0;  ///< the expected time of the calls since the last mark
};

}  // namespace nbodymark
