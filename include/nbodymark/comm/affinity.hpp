#pragma once

#include <sys/types.h>

#include "nbodymark/comm/cores.hpp"

namespace nbodymark {

CpuSet cpus_of(pid_t process);
CpuSet thread_cpus();

/// The CPUs that this process was started on, or that OMP_PLACES leaves of them.
CpuSet process_cpus();

/// What the user's OpenMP settings ask for.
Pinning pinning_asked();

/// Does nothing if `cpus` is empty, or if the system forbids all of them, as a cgroup may.
void bind_thread(const CpuSet& cpus);

}  // namespace nbodymark
