#include "src/sweep/timing/overlap.hpp"

#include <algorithm>

#include "nbodymark/core/stopwatch.hpp"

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

Computation::Computation(bool as_osu, double seconds)
    : order_(as_osu ? 25 : 10), seconds_(seconds), matrix_((order_ + 1) * order_, 2) {
  if (as_osu || seconds <= 0) return;
  constexpr int kTrialPasses = 10'000;
  const Stopwatch trial;
  for (int done = 0; done < kTrialPasses; ++done) pass();
  passes_ = static_cast<std::uint64_t>(std::max(1.0, seconds * kTrialPasses / trial.seconds()));
}

void Computation::pass() {
  volatile float* const sums = &matrix_[order_ * order_];  // each addition waits for the last
  for (std::size_t row = 0; row < order_; ++row) {
    for (std::size_t column = 0; column < order_; ++column)
      sums[row] = sums[row] + matrix_[row * order_ + column] * matrix_[column * order_ + row];
  }
}

void Computation::run() {
  for (std::uint64_t done = 0; done < passes_; ++done) pass();
  for (double done = 0; !passes_ && done < seconds_;) {
    const MpiStopwatch clock;
    pass();
    done += clock.seconds();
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
