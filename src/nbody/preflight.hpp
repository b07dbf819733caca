#pragma once

#include <vector>

#include "nbodymark/nbody/cases.hpp"
#include "src/nbody/body_source.hpp"

namespace nbodymark {

/// Collective. Refuses what would fail later, and warns of what would time badly.
void preflight(const Job& job, const NbodyOptions& options, const BodySource& source,
               const std::vector<CaseGroup>& groups);

}  // namespace nbodymark
