#pragma once

#include <string>

#include "nbodymark/nbody/backend.hpp"

namespace nbodymark {

/// Collective. The text of --list.
std::string describe_what_runs(const Job& job, const Backends& backends);

}  // namespace nbodymark
