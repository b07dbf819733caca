#pragma once

#include <optional>
#include <span>
#include <vector>

#include "src/sweep/timing/measurement.hpp"

namespace nbodymark {

/// The least time between two different readings of this process's clock.
double clock_step_seconds();

/// Keeps a rank busy, and out of MPI, between a call's start and its wait.
class Computation {
 public:
  /// Both tools make whole passes over a matrix. OSU watches the clock, and IMB works out their
  /// number beforehand.
  Computation(bool as_osu, double seconds);
  void run();

 private:
  void pass();

  std::size_t order_;
  double seconds_;
  std::optional<std::uint64_t> passes_;
  std::vector<float> matrix_;  ///< and then a row of sums
};

/// Combines the processes' times, and works out the percentage.
Overlap combine_overlaps(std::span<const Overlap> processes, OverlapRule rule,
                         double clock_step_seconds);

}  // namespace nbodymark
