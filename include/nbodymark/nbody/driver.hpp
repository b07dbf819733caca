#pragma once

#include "nbodymark/nbody/backend.hpp"
#include "nbodymark/nbody/options.hpp"

namespace nbodymark {

/// Collective. Runs all that the options ask for, appends the rows and prints the summary.
ExitCode run_nbody(const Job& job, const NbodyOptions& options, const Backends& backends);

}  // namespace nbodymark
