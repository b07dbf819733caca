#pragma once

#include <string>
#include <vector>

#include "nbodymark/session/session.hpp"
#include "src/sweep/backends/backend.hpp"
#include "src/sweep/timing/series.hpp"

namespace nbodymark {

/// Collective. Runs `plan`, which is for two processes, between every two hosts, and says which
/// hosts and links are slow.
void run_pairs(Session& session, SweepBackendKind& kind, const std::string& transport,
               const std::vector<Series>& plan, std::uint64_t trials);

}  // namespace nbodymark
