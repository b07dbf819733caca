#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "nbodymark/comm/job.hpp"

// All that the `gpu` check asks of CUDA and NCCL. The build chooses the source files. The functions
// that take a GPU throw a gpu::DeviceError if a call fails.
namespace nbodymark {

inline constexpr int kGpuTrials = 5;

struct HostGpu {
  int number;   ///< in its host
  int ordinal;  ///< in this process
  int owner;    ///< the rank within the host that checks it
  std::string name;
  std::string bus_id;
  int multiprocessors;
  std::size_t total_bytes;
  std::string error;        ///< why its owner cannot use it. Only the owner knows
  bool is_unbuilt = false;  ///< the error is only that this build has no code for it
};

struct GpuSurvey {
  std::vector<HostGpu> visible;  ///< to this rank
  std::string driver_fault;      ///< empty if the driver works, or if there is no driver or no GPU
};

/// Collective. Deals each host's GPUs to the ranks that see them.
GpuSurvey survey_gpus(const Job& job);

/// Throws if this process cannot run work on the GPU.
void require_working(const HostGpu& gpu);

/// The trials of one test, whose data is checked.
struct GpuTrials {
  std::size_t bytes = 0;
  std::vector<double> gbs;  ///< by trial
  std::string fault;        ///< what was wrong with the data; empty if nothing
};

/// Each trial writes and reads most of the free memory, with a new pattern and its complement.
GpuTrials test_gpu_memory(const HostGpu& gpu, std::uint64_t seed);

struct HostCopies {
  GpuTrials to_gpu;  ///< which has the fault of either direction
  std::vector<double> from_gpu_gbs;
};

/// Copies from and to pinned memory.
HostCopies time_host_copies(const HostGpu& gpu, std::uint64_t seed);

enum class PeerAccess { none, pcie, nvlink };
PeerAccess peer_access(const HostGpu& from, const HostGpu& to);

GpuTrials time_peer_copies(const HostGpu& from, const HostGpu& to, std::uint64_t seed);

/// Why this process cannot run an allreduce; empty if it can.
std::string allreduce_skip_reason();

struct AllreduceSetup {
  std::vector<HostGpu> gpus;  ///< of this process. Every process has as many, of the same model
  std::uint64_t seed;
  double patience_seconds;  ///< for one trial; 0 means no limit
  std::function<void()> after_trial;
};

/// Collective over `processes`. Gives NCCL's bus bandwidth. An error of CUDA or NCCL is not thrown
/// but becomes the fault, which may differ between the processes.
GpuTrials time_allreduce(const Communicator& processes, const AllreduceSetup& setup);

}  // namespace nbodymark
