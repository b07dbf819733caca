#include "src/sweep/timing/overlap.hpp"

#include <algorithm>

namespace nbodymark {

double clock_step_seconds() {
  double least = HUGE_VAL;
  for (int attempt = 0; attempt < 10; ++attempt) {
    const MpiStopwatch clock;
    double step = 0;
    while (step <= 0) step = clock.seconds();
    least = std::min(least, step);
  }
  return least;
}

Overlap combine_overlaps(std::span<const Overlap> processes, OverlapRule rule,
                         double clock_step_seconds) {
  Overlap all = std::ranges::max(processes, {}, &Overlap::overall_us);
  double whole_us = std::max(all.pure_us, all.compute_us);
  if (rule == OverlapRule::mean_of_ranks) {
    for (const auto part : {&Overlap::pure_us, &Overlap::overall_us, &Overlap::start_us,
                            &Overlap::compute_us, &Overlap::poll_us, &Overlap::wait_us}) {
      all.*part = 0;
      for (const Overlap& process : processes)
        all.*part += process.*part / static_cast<double>(processes.size());
    }
    whole_us = all.pure_us;
  }
  const double hidden_us = all.pure_us + all.compute_us - all.overall_us;
  all.percent = whole_us > 0 ? std::clamp(100 * hidden_us / whole_us, 0.0, 100.0) : 0;
  // The few readings within a call are then below a tenth of it.
  constexpr double kLeastSteps = 40;
  all.is_resolved = all.pure_us >= kLeastSteps * 1e6 * clock_step_seconds;
  return all;
}

}  // namespace nbodymark
