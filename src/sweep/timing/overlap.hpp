#pragma once

#include <span>
#include <vector>

#include "src/sweep/timing/measurement.hpp"

namespace nbodymark {

/// The least time between two different readings of this process's clock.
double clock_step_seconds();

/// Keeps a rank busy, and out of MPI, between a call's start and its wait.
class Computation {
 public:
  /// OSU's comes in whole passes over a matrix, so it lasts at least one.
  explicit Computation(bool in_passes);
  /// `start` is the clock's last reading.
  void run(double start, double seconds);

 private:
  static constexpr std::size_t kOrder = 25;
  std::vector<float> matrix_;  ///< and then a row of sums; empty without passes
};

/// Combines the processes' times, and works out the percentage.
Overlap combine_overlaps(std::span<const Overlap> processes, OverlapRule rule,
                         double clock_step_seconds);

}  // namespace nbodymark
