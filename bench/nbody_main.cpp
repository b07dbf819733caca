#include "bench/nbody_main.hpp"

#include "bench/mpi_main.hpp"
#include "bench/nbody_flags.hpp"
#include "nbodymark/nbody/driver.hpp"

namespace nbodymark {

int nbody_main(int argc, char** argv, const std::function<Backends(const Job&)>& make_backends) {
  NbodyOptions options;
  return mpi_main(
      argc, argv, Threading::funneled,
      [&](std::span<const std::string> arguments) { return parse_nbody_flags(arguments, options); },
      [&](const Job& job) { return run_nbody(job, options, make_backends(job)); });
}

}  // namespace nbodymark
