#pragma once

#include <span>

#include "src/sweep/timing/measurement.hpp"

namespace nbodymark {

/// The least time between two different readings of this process's clock.
double clock_step_seconds();

/// Combines the processes' times, and works out the percentage.
Overlap combine_overlaps(std::span<const Overlap> processes, OverlapRule rule,
                         double clock_step_seconds);

}  // namespace nbodymark
