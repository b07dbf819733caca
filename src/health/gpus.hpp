#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "nbodymark/comm/job.hpp"

// All that the `gpu` check asks of CUDA. The build chooses the source file.
namespace nbodymark {

struct HostGpu {
  int number;   ///< in its host
  int ordinal;  ///< in this process
  std::string name;
  std::string bus_id;
  int multiprocessors;
  std::string skip_reason;  ///< why it cannot be used; empty if it can
};

/// Collective. This rank's share of all the GPUs that its host's ranks see.
std::vector<HostGpu> own_gpus(const Job& job);

struct GpuCopies {
  double to_gpu_gbs;
  double from_gpu_gbs;
  bool is_right;
};

/// The best of a few copies each way, with pinned memory.
GpuCopies time_copies(const HostGpu& gpu, std::size_t bytes, std::uint64_t seed);

}  // namespace nbodymark
