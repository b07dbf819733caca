#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "nbodymark/comm/thread_team.hpp"
#include "src/nbody/engine/device.hpp"

namespace nbodymark {

/// The forms of the symmetric kernel; see cpu::Form.
inline constexpr const char* kAccelerationVariant = "symmetric-accel";
inline constexpr const char* kForceVariant = "symmetric-force";

std::unique_ptr<Device> make_cpu_device(const ForceLaw& law, const std::string& isa,
                                        std::string_view variant, std::shared_ptr<ThreadTeam> team);

/// What the threads' private accumulators take, for a rank with this many bodies.
double cpu_scratch_bytes(const ForceLaw& law, std::size_t bodies, int threads);

}  // namespace nbodymark
