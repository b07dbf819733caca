#pragma once

#include "src/health/gpu/roster.hpp"

namespace nbodymark {

/// Copies between every two of these GPUs, in both directions. Each GPU's rows have its rate with
/// its best peer over its shortest kind of path, which their `device` names. So only like paths are
/// compared, and one bad GPU does not lower its peers' values.
void check_peer_copies(const CheckContext& context, GpuRoster& roster,
                       const std::vector<HostGpu>& gpus);

}  // namespace nbodymark
