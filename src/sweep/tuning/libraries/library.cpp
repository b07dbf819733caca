#include "src/sweep/tuning/libraries/library.hpp"

#include <cstdlib>

#include "nbodymark/comm/launcher.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {

void prepare_tuning(std::string_view transport, const std::filesystem::path& file) {
  // Open MPI 4's mpirun has a --tune of its own, and looks for it among the program's flags too.
  constexpr const char* kMpirunsFile = "OMPI_MCA_mca_base_envar_file_prefix";
  if (environment_variable(kMpirunsFile) == file.string()) {
    unsetenv(kMpirunsFile);
    if (is_first_copy())
      print_note("mpirun's complaint about this file does no harm; --tune=FILE avoids it");
  }
  if (transport != "nccl" && mpi_library_version().starts_with("Open MPI")) prepare_open_mpi();
}

std::unique_ptr<Library> open_library(std::string_view transport, int hosts) {
  const std::string mpi = mpi_library_version();
  const bool is_nccl = transport == "nccl";
  try {
    if (is_nccl) return open_nccl();
    if (mpi.starts_with("Open MPI")) return open_open_mpi(hosts);
    if (mpi.starts_with("MPICH")) return open_mpich();
    throw usage_error("--tune knows Open MPI, MPICH and NCCL. --guidelines runs on any MPI");
  } catch (const Error& error) {
    throw Error(error.code(),
                fmt::format("{} cannot be tuned: {}", is_nccl ? "NCCL" : split(mpi, ',').front(),
                            error.what()));
  }
}

}  // namespace nbodymark
