#pragma once

#include <memory>

#include "kernels/cuda/kernels.hpp"
#include "nbodymark/gpu/buffer_pool.hpp"
#include "src/nbody/engine/device.hpp"

namespace nbodymark {

struct CudaSetup {
  gpu::Tiling tiling;
  std::size_t bodies;                    ///< in the largest block
  bool in_graphs;                        ///< a step only queues work, and never waits
  bool is_alone;                         ///< no transport queues work between the device's calls
  gpu::BufferPool* nccl_pool = nullptr;  ///< for what NCCL may be given
};

std::unique_ptr<Device> make_cuda_device(gpu::Queue& queue, const ForceLaw& law,
                                         const CudaSetup& setup);

/// The scratch memory that such a device allocates.
std::size_t cuda_scratch_bytes(int multiprocessors, Precision precision, const gpu::Tiling& tiling,
                               std::size_t bodies);

}  // namespace nbodymark
