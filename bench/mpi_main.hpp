#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "nbodymark/comm/job.hpp"

namespace nbodymark {

/// Gets the arguments; returns the help or version text, if that is all that was asked for.
using Parser = std::function<std::optional<std::string>(std::span<const std::string>)>;

/// The main of an MPI program. --help needs no working MPI, and a usage error is printed once.
int mpi_main(int argc, char** argv, Threading threading, const Parser& parse,
             const std::function<ExitCode(const Job&)>& program);

}  // namespace nbodymark
