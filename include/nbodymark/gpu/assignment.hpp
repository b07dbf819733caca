#pragma once

#include <map>
#include <string>
#include <vector>

#include "nbodymark/comm/job.hpp"

namespace nbodymark::gpu {

struct GpuInfo {
  int ordinal = 0;
  std::string name;
  std::string bus_id;  ///< "0000:52:00"
  int major_version = 0;
  int multiprocessors = 0;
  std::size_t total_bytes = 0;
};

/// Why this build cannot use the GPU; empty if it can.
std::string skip_reason_for(const GpuInfo& gpu);
/// Whether that is only because this build has no code for it.
bool is_unbuilt(const GpuInfo& gpu);

/// Why a driver that is installed cannot start. It is empty if the driver starts, or if the machine
/// has no driver or no GPU.
std::string driver_fault();

struct DealtGpu {
  GpuInfo info;
  int owner = 0;      ///< a rank within the host
  std::string error;  ///< set if CUDA cannot even describe it
};

/// Collective over `host`. Spreads the host's GPUs evenly over the ranks that see them. Returns
/// those that this rank sees, by their index in bus order.
std::map<int, DealtGpu> deal_all_gpus(const Communicator& host);

/// Call this before MPI_Init. It selects the GPU that Assignment will give this process, if the
/// launcher says which that is, because UCX takes the network adapter nearest to the current GPU.
/// Assignment reports any errors. A later rank that sees one GPU may share it with a hundred
/// others, so it creates a context only if the GPU `is_required`.
void select_before_mpi(bool is_required);

/// This process's GPUs, chosen among the visible ones by its rank within the host. It also works
/// with launchers that show each rank only its own GPUs.
class Assignment {
 public:
  /// Collective. It creates no CUDA context.
  Assignment(const Job& job, int gpus_per_process);

  /// Why this process cannot use them while the lower ranks of its host use theirs; empty if it
  /// can.
  [[nodiscard]] std::string skip_reason() const;
  /// Why NCCL cannot reach the GPUs of those lower ranks directly; empty if it can.
  [[nodiscard]] std::string peer_skip_reason() const;

  [[nodiscard]] const std::vector<GpuInfo>& gpus() const { return gpus_; }
  /// The least free memory on any of these GPUs.
  [[nodiscard]] double free_bytes() const;

  /// Collective. Adds CUDA's version and each host's GPUs.
  void describe(const Job& job, RunRecord& record) const;

 private:
  std::vector<GpuInfo> gpus_;
  std::string skip_reason_;
  bool sees_lower_ranks_ = true;  ///< whether the lower ranks' GPUs are visible
};

}  // namespace nbodymark::gpu
