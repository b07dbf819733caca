#pragma once

#include <string>
#include <vector>

#include "src/nbody/backends/backend.hpp"
#include "src/nbody/input/body_source.hpp"
#include "src/nbody/run/cases.hpp"

namespace nbodymark {

/// Collective. Rejects, before anything runs, settings that would fail later.
void preflight(const Job& job, const NbodyOptions& options, const BodySource& source,
               const std::vector<CaseGroup>& groups);

/// Collective. The text of --list.
std::string describe_what_runs(const Job& job, const Backends& backends);

}  // namespace nbodymark
