#pragma once

#include <functional>

#include "src/sweep/run/request.hpp"

namespace nbodymark {

/// Takes over once the plan is made. `transport` is the name that its rows must have.
using PlanUser = std::function<void(SweepBackendKind& kind, const std::string& transport,
                                    const std::vector<Series>& plan)>;

/// Collective. `tuner` gets the plan of --tune and --guidelines.
void run_sweep(Session& session, SweepRequest& request, const PlanUser& tuner);

}  // namespace nbodymark
