#include "bench/sweep_main.hpp"

#include "bench/mpi_main.hpp"
#include "bench/sweep_flags.hpp"
#include "nbodymark/collective/sweep.hpp"

namespace nbodymark {

int sweep_main(int argc, char** argv, std::optional<OperationId> only) {
  SweepOptions options;
  return mpi_main(
      argc, argv, Threading::single,
      [&](std::span<const std::string> arguments) {
        return parse_sweep_flags(arguments, only, options);
      },
      [&](const Job& job) { return run_sweep(job, options); });
}

}  // namespace nbodymark
