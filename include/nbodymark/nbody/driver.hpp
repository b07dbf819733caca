#pragma once

#include <memory>
#include <vector>

#include "nbodymark/nbody/options.hpp"

namespace nbodymark {

class Backend;
using Backends = std::vector<std::unique_ptr<Backend>>;
using MakeBackends = Backends (*)(const Job& job);

/// Call this before MPI_Init. The build chooses the implementation.
void prepare_gpu_backends(const NbodyOptions& options);

/// Every backend, whether or not it can run here. They refer to `job`.
Backends all_backends(const Job& job);

/// Collective. Runs all that the options ask for, appends the rows and prints the summary.
void run_nbody(Session& session, NbodyOptions options, MakeBackends make_backends);

}  // namespace nbodymark
