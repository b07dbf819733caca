#pragma once

#include <optional>
#include <string>

namespace nbodymark {

/// Whether this is the launcher's rank 0, or has no launcher. It needs no working MPI.
bool is_first_copy();

/// This process's rank within its host, if the launcher gives one. It needs no working MPI.
std::optional<int> launchers_local_rank();

/// Throws a usage error under another MPI's launcher, where each process sees only one rank.
void require_own_launcher(int ranks, const std::string& mpi_version);

}  // namespace nbodymark
