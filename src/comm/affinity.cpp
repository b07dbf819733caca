#include "nbodymark/comm/affinity.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "nbodymark/core/machine.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

constexpr int kMostCpus = 8192;  // Linux's largest NR_CPUS
using Mask = std::array<cpu_set_t, kMostCpus / CPU_SETSIZE>;

CpuSet cpus_of(pid_t process) {
  Mask mask{};
  sched_getaffinity(process, sizeof mask, mask.data());
  CpuSet cpus;
  for (int cpu = 0; cpu < kMostCpus; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

bool any_is_set(std::initializer_list<const char*> names) {
  return std::ranges::any_of(
      names, [](const char* name) { return environment_variable(name).has_value(); });
}

}  // namespace

CpuSet thread_cpus() { return cpus_of(0); }

CpuSet process_cpus() {
  // Under OMP_PROC_BIND the runtime has already narrowed this thread to the first place.
  std::set<int> cpus;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    CpuSet in_place(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, in_place.data());
    cpus.insert(in_place.begin(), in_place.end());
  }
  return cpus.empty() ? thread_cpus() : CpuSet(cpus.begin(), cpus.end());
}

bool bind_thread(const CpuSet& cpus) {
  Mask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  return sched_setaffinity(0, sizeof mask, mask.data()) == 0;
}

CpuSet forbidden_among(const std::vector<CpuSet>& placement) {
  std::set<int> wanted;
  for (const CpuSet& cpus : placement) wanted.insert(cpus.begin(), cpus.end());
  const CpuSet before = thread_cpus();
  const CpuSet granted = bind_thread({wanted.begin(), wanted.end()}) ? thread_cpus() : CpuSet();
  bind_thread(before);
  for (const int cpu : granted) wanted.erase(cpu);
  return {wanted.begin(), wanted.end()};
}

WithheldCpus cpus_withheld_by_launcher() {
  // Only Open MPI binds unasked. Its daemon, our parent, keeps the CPUs of the whole job.
  if (!any_is_set({"OMPI_MCA_orte_bound_at_launch"}) ||
      any_is_set({"OMPI_MCA_hwloc_base_cpu_set", "OMPI_MCA_hwloc_base_cpu_list",
                  "OMPI_MCA_orte_rankfile", "OMPI_MCA_rmaps_rank_file_path"})) {
    return {};
  }
  return {.cpus = cpus_of(getppid()),
          .by_default = !any_is_set({"OMPI_MCA_hwloc_base_binding_policy",
                                     "OMPI_MCA_rmaps_base_mapping_policy",
                                     "OMPI_MCA_rmaps_base_cpus_per_rank"})};
}

std::map<int, int> read_core_of_cpu() {
  std::map<int, int> core_of_cpu;
  for (const int cpu : parse_cpu_list(first_line("/sys/devices/system/cpu/online").value_or(""))) {
    const CpuSet siblings = parse_cpu_list(
        first_line(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu))
            .value_or(""));
    if (!siblings.empty()) core_of_cpu[cpu] = siblings.front();
  }
  return core_of_cpu;
}

}  // namespace nbodymark
