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

Computation::Computation(bool in_passes) : matrix_(in_passes ? (kOrder + 1) * kOrder : 0, 2) {}

void Computation::run(double start, double seconds) {
  if (matrix_.empty()) {
    for (double now = start; now < start + seconds;) now = mpi_seconds();
    return;
  }
  volatile float* const sums = &matrix_[kOrder * kOrder];  // each addition waits for the last
  for (double done = 0; done < seconds;) {
    const MpiStopwatch pass;
    for (std::size_t row = 0; row < kOrder; ++row) {
      for (std::size_t column = 0; column < kOrder; ++column)
        sums[row] = sums[row] + matrix_[row * kOrder + column] * matrix_[column * kOrder + row] + 1;
    }
    done += pass.seconds();
  }
}

Overlap combine_overlaps(std::span<const Overlap> processes, OverlapRule rule,
                         double clock_step_seconds) {
  Overlap all = rule == OverlapRule::target ? processes.back()
                                            : std::ranges::max(processes, {}, &Overlap::overall_us);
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
