#include "src/tune/libraries/library.hpp"

#include <algorithm>
#include <cstdlib>

#include "nbodymark/core/launcher.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"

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

std::unique_ptr<Library> open_library(std::string_view transport) {
  const std::string mpi = mpi_library_version();
  const bool is_nccl = transport == "nccl";
  try {
    if (is_nccl) return open_nccl();
    if (mpi.starts_with("Open MPI")) return open_open_mpi();
    if (mpi.starts_with("MPICH")) return open_mpich();
    throw usage_error(
        "--tune supports only Open MPI, MPICH and NCCL. --guidelines runs on any MPI");
  } catch (const Error& error) {
    throw Error(error.code(),
                fmt::format("{} cannot be tuned: {}", is_nccl ? "NCCL" : split(mpi, ',').front(),
                            error.what()));
  }
}

std::vector<std::string_view> filled_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    if (const std::string_view line = trim(take_line(text)); !line.empty()) lines.push_back(line);
  }
  return lines;
}

Error foreign_line(std::string_view line) {
  return usage_error("--tune did not write the line {}", quote_for_message(line));
}

void require_same_lines(std::string_view text, std::string_view expected) {
  const std::vector<std::string_view> lines = filled_lines(text);
  const std::vector<std::string_view> expected_lines = filled_lines(expected);
  const auto [line, expected_line] = std::ranges::mismatch(lines, expected_lines);
  if (line != lines.end()) throw foreign_line(*line);
  if (expected_line != expected_lines.end()) throw usage_error("it is incomplete");
}

}  // namespace nbodymark
