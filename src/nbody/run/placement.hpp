#pragma once

#include <string>

#include "src/nbody/run/cases.hpp"

namespace nbodymark {

/// Collective. Starts each case's threads once, and asks the kernel where they may run. Warns of
/// what would time badly, and gives each case on CPUs its `cores`. Returns the summary's line on
/// the root's host, if any case is on CPUs.
std::string check_placement(const Job& job, std::vector<CaseGroup>& groups);

}  // namespace nbodymark
