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
};

/// Why this build cannot use it; empty if it can.
std::string skip_reason_for(const GpuInfo& gpu);

/// Collective over `host`. Deals every GPU that any of its ranks sees to one that does, evenly.
/// Returns this rank's, by their places in the order of the host's buses.
std::map<int, GpuInfo> deal_all_gpus(const Communicator& host);

/// Before MPI_Init. Makes current the GPU that Assignment will give this process, if the launcher
/// says which that is, because UCX takes the network adapter nearest to the current GPU. Errors are
/// left for Assignment to report.
/// A later rank that sees one GPU may have its own, or may be one of a hundred that share it, so it
/// makes a context only if the GPU `is_required`.
void select_before_mpi(bool is_required);

/// The GPUs of this process: the next few of those visible, by its rank within the host. Launchers
/// that show each rank only its own work too.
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
  /// The least that one of them has.
  [[nodiscard]] double free_bytes() const;

  /// Collective. Adds CUDA's version and each host's GPUs.
  void describe(const Job& job, RunRecord& record) const;

 private:
  std::vector<GpuInfo> gpus_;
  std::string skip_reason_;
  bool sees_lower_ranks_ = true;  ///< their GPUs, that is
};

}  // namespace nbodymark::gpu
