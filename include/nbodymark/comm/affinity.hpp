#pragma once

#include <map>

#include "nbodymark/comm/cores.hpp"

namespace nbodymark {

/// The CPUs that this process was started on.
CpuSet process_cpus();

CpuSet thread_cpus();

/// False if the system forbids all of them, as a cgroup around this one rank may.
bool bind_thread(const CpuSet& cpus);

/// Those of these CPUs that the system keeps this process from.
CpuSet forbidden_among(const std::vector<CpuSet>& placement);

WithheldCpus cpus_withheld_by_launcher();

/// Each online CPU's first sibling.
std::map<int, int> read_core_of_cpu();

}  // namespace nbodymark
