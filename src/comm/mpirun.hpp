#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/comm/topology.hpp"

// Inspects Open MPI's launcher, the only one that binds ranks by default.
namespace nbodymark {

/// What one rank can find out about mpirun. It stays empty under another launcher.
struct Mpirun {
  CpuSet cpus;                       ///< the whole job's CPUs, from the daemon on this host
  bool flags_seen = false;           ///< Open MPI 5 shows them only on the host where it was typed
  bool user_may_have_bound = false;  ///< by a flag, a variable, or a wrapper such as taskset
};

/// `program` is argv[0].
Mpirun find_mpirun(std::string_view program);

/// Whether mpirun's arguments, or NAME=VALUE variables, choose a binding or a mapping.
bool chooses_binding(const std::vector<std::string>& words);

}  // namespace nbodymark
