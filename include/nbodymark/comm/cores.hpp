#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "nbodymark/comm/topology.hpp"

namespace nbodymark {

/// Who pins threads to CPUs. We do, unless the user sets OMP_PROC_BIND or OMP_PLACES.
enum class Pinning { ours, none, openmp };

/// Where a rank was started.
struct RankStart {
  CpuSet binding;
  CpuSet first_thread;  ///< narrower than the binding if OpenMP has pinned it
  int current_cpu = 0;
};

/// What the job may use on one host, apart from the ranks' bindings.
struct HostAllowance {
  CpuSet mpirun_cpus;             ///< all that Open MPI's launcher holds for the job
  bool bound_by_default = false;  ///< mpirun bound by default, so ranks may share its CPUs
  Pinning pinning = Pinning::ours;
  double quota_cpus = HUGE_VAL;  ///< the CPU time that cgroups allow
};

/// Assigns one host's CPUs to ranks, which are numbered within the host. It makes no system call.
class HostCores {
 public:
  HostCores(Topology topology, std::vector<RankStart> ranks, HostAllowance allowance);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] Pinning pinning() const { return allowance_.pinning; }
  [[nodiscard]] const CpuSet& binding(int rank) const { return ranks_.at(rank).binding; }
  /// The job's CPUs, and one rank's share of them. The share is empty if the rank has no core.
  [[nodiscard]] const CpuSet& pool() const { return pool_; }
  [[nodiscard]] const CpuSet& own_cpus(int rank) const { return shares_.at(rank); }

  /// Physical cores in that rank's share, and in the whole job's: at least 1, and within the quota.
  [[nodiscard]] int share(int rank) const;
  [[nodiscard]] int cores() const;
  /// Cores that mpirun holds, and that the ranks' bindings leave out.
  [[nodiscard]] int withheld_cores() const;

  /// For each of `rank`'s threads, the CPUs to bind it to, while the first `ranks` ranks run
  /// `threads` each. They may take the CPUs of sleeping ranks. The sets are empty if OpenMP pins.
  [[nodiscard]] std::vector<CpuSet> place(int rank, int ranks, int threads) const;

  /// Why threads on these CPUs would run slower than the hardware can; empty if they would not.
  [[nodiscard]] std::string crowding(const std::vector<CpuSet>& threads) const;
  /// The same for the first `ranks` ranks, if their threads stay where they were started.
  [[nodiscard]] std::string crowding(int ranks, int threads) const;

 private:
  [[nodiscard]] int within_quota(int cores, std::size_t sharers) const;
  [[nodiscard]] std::vector<int> peers_of(int rank) const;
  [[nodiscard]] CpuSet deal(const CpuSet& cpus, int index, int ranks, int threads) const;
  [[nodiscard]] std::vector<CpuSet> pin(CpuSet cpus, int threads, int current_cpu) const;

  Topology topology_;
  std::vector<RankStart> ranks_;
  HostAllowance allowance_;
  std::vector<CpuSet> reaches_;  ///< the bindings, widened if they are mpirun's default
  std::vector<CpuSet> shares_;   ///< empty for a rank that has no core of its own
  CpuSet pool_;
};

}  // namespace nbodymark
