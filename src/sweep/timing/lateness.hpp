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

/// How late one process arrives at a sequence of calls.
struct ArrivalLag {
  double lag_seconds;  ///< behind the first to arrive, in at least three calls of four
  double clock_error_seconds;
};

/// The process that is furthest behind the median, if its lag exceeds a barrier's skew and the
/// clock error, and is significant beside the call's own time.
std::optional<Lateness> judge_lateness(std::span<const ArrivalLag> processes, double call_seconds);

/// Collective. It uses arrival times, because the durations of calls do not show who was late.
std::optional<Lateness> find_late_process(const Communicator& processes,
                                          std::vector<double> arrivals, const ClockReading& before,
                                          const ClockReading& after, double call_seconds);

}  // namespace nbodymark
