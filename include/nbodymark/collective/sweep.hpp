#pragma once

#include "nbodymark/collective/options.hpp"
#include "nbodymark/comm/job.hpp"

namespace nbodymark {

/// Collective. Runs all that the options ask for, and prints the tables.
ExitCode run_sweep(const Job& job, SweepOptions options);

}  // namespace nbodymark
