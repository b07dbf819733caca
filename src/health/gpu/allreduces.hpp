#pragma once

#include "src/health/gpu/roster.hpp"

namespace nbodymark {

/// Collective over `leaders`, which has one rank of each host. Runs NCCL's allreduce within each
/// host, and then on pairs of hosts. `gpus` is all of this host's, or empty if it takes no part.
void check_allreduces(const CheckContext& context, const Workers& leaders, GpuRoster& roster,
                      const std::vector<HostGpu>& gpus, const Suspects& suspects);

}  // namespace nbodymark
