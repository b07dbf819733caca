#include "bench/mpi_main.hpp"

#include <vector>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

bool is_first_copy() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const auto rank = environment_variable(name)) return *rank == "0";
  }
  return true;
}

}  // namespace

int mpi_main(int argc, char** argv, Threading threading, const Parser& parse,
             const std::function<ExitCode(const Job&)>& program) {
  std::optional<Error> refusal;
  try {
    if (const auto text = parse(std::vector<std::string>(argv + 1, argv + argc))) {
      if (is_first_copy()) fmt::print("{}", *text);
      return 0;
    }
  } catch (const std::exception& exception) {
    refusal = as_error(exception);
  }
  return run_job(argc, argv, threading, [&](const Job& job) {
    job.world.agree([&] {
      if (refusal) throw Error(*refusal);
    });
    return program(job);
  });
}

}  // namespace nbodymark
