#pragma once

#include <memory>

#include "nbodymark/gpu/queue.hpp"
#include "src/nbody/engine/device.hpp"

namespace nbodymark {

/// For blocks of up to `bodies`. With `in_graphs`, a step must only queue work, and never wait.
std::unique_ptr<Device> make_cuda_device(gpu::Queue& queue, const ForceLaw& law, std::size_t bodies,
                                         bool in_graphs);

/// What such a device allocates for itself.
std::size_t cuda_scratch_bytes(int multiprocessors, const ForceLaw& law, std::size_t bodies);

}  // namespace nbodymark
