#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace nbodymark {

/// Logical CPUs, by the kernel's numbers.
using CpuSet = std::vector<int>;

/// The kernel's list format, "0-3,8".
std::string format_cpu_list(const CpuSet& cpus);
CpuSet parse_cpu_list(std::string_view list);

/// CPUs that mpirun holds for the job but left out of the ranks' bindings.
struct WithheldCpus {
  CpuSet cpus;
  bool by_default = false;  ///< the user asked for no binding, so these are the ranks' to share
};

/// Who may run where on one host. Ranks are numbered within the host. It makes no system call.
class HostCores {
 public:
  /// `core_of_cpu` gives hardware threads of one core the same value; a missing CPU is its own
  /// core.
  HostCores(std::vector<CpuSet> bindings, const WithheldCpus& withheld,
            std::map<int, int> core_of_cpu);

  [[nodiscard]] const CpuSet& binding(int rank) const { return bindings_.at(rank); }

  /// Physical cores in that rank's share (at least 1), and in the whole job's.
  [[nodiscard]] int share(int rank) const;
  [[nodiscard]] int cores() const { return count_cores(pool_); }

  /// For each of `rank`'s threads, the CPUs to bind it to, while the first `ranks` ranks run
  /// `threads` each. Threads beyond a share take the CPUs of sleeping ranks, and withheld ones.
  [[nodiscard]] std::vector<CpuSet> place(int rank, int ranks, int threads) const;

  /// Why such a case would time less than the hardware can do; empty if it would not.
  [[nodiscard]] std::string crowding(int ranks, int threads) const;

 private:
  [[nodiscard]] int core_of(int cpu) const;
  [[nodiscard]] int count_cores(const CpuSet& cpus) const;
  [[nodiscard]] CpuSet cores_first(const CpuSet& cpus) const;
  [[nodiscard]] bool shares_suffice(int ranks, int threads) const;

  std::vector<CpuSet> bindings_;
  std::map<int, int> core_of_cpu_;
  std::vector<CpuSet> shares_;  ///< empty for a rank that has no core of its own
  CpuSet pool_;
};

}  // namespace nbodymark
