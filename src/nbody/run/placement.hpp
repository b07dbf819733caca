#pragma once

#include <string>

#include "src/nbody/run/cases.hpp"

namespace nbodymark {

/// Collective. Starts each case's threads once, and asks the kernel where they may run. Warns of
/// what would time badly. Returns the summary's line on the root's host, if any case is on CPUs.
std::string check_placement(const Job& job, const std::vector<CaseGroup>& groups);

}  // namespace nbodymark
