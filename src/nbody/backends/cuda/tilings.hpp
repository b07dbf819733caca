#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/cuda/kernels.hpp"
#include "nbodymark/gpu/queue.hpp"
#include "src/nbody/engine/partition.hpp"

// The variants of the GPU's force kernels, and a model of their times that says which to try.
namespace nbodymark {

std::vector<gpu::Tiling> all_tilings(Precision precision);

/// "direct-r2-w8-s1" or "symmetric-t512-p128".
std::string name_of(const gpu::Tiling& tiling);

struct GpuTraits {
  int multiprocessors;
  int fp32_lanes;  ///< per multiprocessor, as is the next
  int fp64_lanes;
  std::function<int(const gpu::Tiling&, Precision)> resident_blocks;
};

/// Makes that GPU current. It must stay current while the traits are used.
GpuTraits traits_of(const gpu::Queue& queue);

/// Up to six of the tilings, fastest first by the model. They differ where the model is least
/// sure: among them are each kernel, one that takes a single launch and, on several ranks, one
/// with short blocks.
std::vector<gpu::Tiling> short_list(std::vector<gpu::Tiling> tilings, const GpuTraits& gpu,
                                    const Partition& partition);

}  // namespace nbodymark
