#include "nbodymark/core/launcher.hpp"

#include <algorithm>
#include <array>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

struct LauncherVariables {
  const char* rank;
  const char* copies;
};

// Innermost first: mpirun may run inside Flux, and Flux inside srun.
constexpr std::array<LauncherVariables, 6> kLaunchers{{
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PALS_RANKID", "PALS_LOCAL_SIZE"},  // PALS counts only this host's copies
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
}};

/// With no launcher, one whose variables are unset.
LauncherVariables innermost_launcher() {
  const auto found = std::ranges::find_if(kLaunchers, [](const LauncherVariables& names) {
    return environment_variable(names.rank) || environment_variable(names.copies);
  });
  return found == kLaunchers.end() ? kLaunchers.front() : *found;
}

}  // namespace

bool is_first_copy() {
  return environment_variable(innermost_launcher().rank).value_or("0") == "0";
}

std::optional<int> launchers_local_rank() {
  // Innermost first. Slurm sets PMI_RANK too, but has its own name for this.
  for (const char* name :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
        "PALS_LOCAL_RANKID", "JSM_NAMESPACE_LOCAL_RANK", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    if (const auto rank = environment_variable(name)) return parse_int(*rank, name, 0);
  }
  return std::nullopt;
}

void require_own_launcher(int ranks, const std::string& mpi_version) {
  if (ranks > 1) return;
  const LauncherVariables names = innermost_launcher();
  const std::string copies = environment_variable(names.copies).value_or("1");
  if (copies == "1" && is_first_copy()) return;
  throw usage_error(
      "the launcher started {} copies ({}), but each sees one rank: it does not belong to this "
      "program's MPI ({}). Use that MPI's mpiexec, or srun with --mpi=pmix or --mpi=pmi2",
      copies == "1" ? "several" : copies, copies == "1" ? names.rank : names.copies, mpi_version);
}

}  // namespace nbodymark
