#pragma once

#include "src/tune/libraries/library.hpp"

// Open MPI's rules file, in the plain form that versions 4 and 5 both read.
namespace nbodymark {

/// Whether the file can have rules for it.
bool is_open_mpi_collective(const Operation& operation);

std::string open_mpi_file_text(std::span<const TuningRule> rules);

/// The inverse. An algorithm gets its number and parameters, and the name in its comment.
std::vector<TuningRule> read_open_mpi_file(std::string_view text);

}  // namespace nbodymark
