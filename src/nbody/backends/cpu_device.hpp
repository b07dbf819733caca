#pragma once

#include <memory>
#include <string>
#include <vector>

#include "nbodymark/comm/topology.hpp"
#include "src/nbody/engine/device.hpp"

namespace nbodymark {

/// Runs one thread for each entry of `placement`.
std::unique_ptr<Device> make_cpu_device(const ForceLaw& law, const std::string& isa,
                                        std::vector<CpuSet> placement);

/// What the threads' private accumulators take, for a rank with this many bodies.
double cpu_scratch_bytes(const ForceLaw& law, std::size_t bodies, int threads);

}  // namespace nbodymark
