#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace nbodymark {

/// Logical CPUs, by the kernel's numbers, in ascending order.
using CpuSet = std::vector<int>;

/// The kernel's list format, "0-3,8".
std::string format_cpu_list(const CpuSet& cpus);
CpuSet parse_cpu_list(std::string_view list);

CpuSet union_of(const std::vector<CpuSet>& sets);

/// Joins consecutive `pieces` into `runs` sets of nearly equal size.
std::vector<CpuSet> cut_evenly(const std::vector<CpuSet>& pieces, int runs);

/// A CPU's place in the topology. Each level is numbered across the whole host, in hardware order.
struct CpuLocation {
  int cpu;
  int core;
  int numa_domain;
  int socket;
  int last_cache = 0;
  double last_cache_bytes = 0;  ///< 0 if unknown
};

/// Asks hwloc, and includes the CPUs that a cgroup forbids. Empty if hwloc cannot tell.
std::vector<CpuLocation> read_cpu_locations();

/// A host's sockets, NUMA domains and cores. A CPU that it does not know is a core of its own.
class Topology {
 public:
  using Level = int CpuLocation::*;

  explicit Topology(const std::vector<CpuLocation>& locations);

  /// The part of `cpus` in each socket, domain or core that has one, in hardware order.
  [[nodiscard]] std::vector<CpuSet> split(const CpuSet& cpus, Level level) const;
  [[nodiscard]] int count(const CpuSet& cpus, Level level = &CpuLocation::core) const;
  [[nodiscard]] CpuLocation locate(int cpu) const;
  [[nodiscard]] CpuSet all_cpus() const;
  /// The total size of the last-level caches that `cpus` use.
  [[nodiscard]] double cache_bytes(const CpuSet& cpus) const;

  /// Disjoint parts of `cpus` with at least that many cores. Each is a NUMA domain, or else the
  /// fewest domains of one socket, or else the fewest sockets.
  [[nodiscard]] std::vector<CpuSet> neighbourhoods(const CpuSet& cpus, int cores) const;

  /// Divides `cpus` into shares that each lie within a neighbourhood, and makes the smallest as
  /// large as possible. The shares are empty if there are too few cores.
  [[nodiscard]] std::vector<CpuSet> divide(const CpuSet& cpus, int shares) const;

 private:
  std::map<int, CpuLocation> by_cpu_;
};

}  // namespace nbodymark
