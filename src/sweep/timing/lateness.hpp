#pragma once

#include <optional>
#include <span>
#include <vector>

#include "nbodymark/comm/clock.hpp"

namespace nbodymark {

struct Lateness {
  int process;
  double seconds;
};

/// One process's arrivals at a run of calls.
struct ArrivalLag {
  double lag_seconds;  ///< behind the first to arrive, in at least three calls of four
  double clock_error_seconds;
};

/// The process that is furthest behind the usual one, if that is more than a barrier's skew and the
/// clocks' error explain, and matters beside the call's own time.
std::optional<Lateness> judge_lateness(std::span<const ArrivalLag> processes, double call_seconds);

/// Collective. Arrival times, and not the calls' lengths, tell who waited from who was waited for.
std::optional<Lateness> find_late_process(const Communicator& processes,
                                          std::vector<double> arrivals, const ClockReading& before,
                                          const ClockReading& after, double call_seconds);

}  // namespace nbodymark
