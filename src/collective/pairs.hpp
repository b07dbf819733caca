#pragma once

#include <vector>

#include "nbodymark/collective/fabric.hpp"
#include "nbodymark/collective/plan.hpp"

namespace nbodymark {

/// Collective. Runs `plan`, which is for two processes, between every two hosts, and says which
/// hosts and links are slow.
ExitCode run_pairs(const Job& job, const SweepOptions& options, FabricKind& kind,
                   const std::vector<Series>& plan);

}  // namespace nbodymark
