#pragma once

#include <string>
#include <vector>

#include "src/sweep/backends/backend.hpp"
#include "src/sweep/run/request.hpp"

namespace nbodymark {

/// All that a sweep will run, in order. `available_bytes` is the least that a rank has. Throws a
/// usage error for anything that was asked for and cannot run, and adds to `notes` what it leaves
/// out.
std::vector<Series> plan_sweep(const SweepRequest& request, const SweepBackendKind& backend,
                               const Arrangement& arrangement, double available_bytes,
                               std::vector<std::string>& notes);

/// How many rows it gives.
std::uint64_t rows_of(const Series& series, std::uint64_t cycles);

}  // namespace nbodymark
