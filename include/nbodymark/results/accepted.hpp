#pragma once

#include <optional>
#include <string>

#include "nbodymark/results/results.hpp"

namespace nbodymark {

// The run that starts a history's baseline is named in FILE.accepted, beside the file that has it.

/// Accepts that run, or by default the latest, and returns it. It must be complete and right.
const Run& accept_run(const Results& history, const std::optional<std::string>& run_id,
                      Messages& messages);

/// The place in Results::runs of the run that was accepted in the files of that side, if they still
/// have it.
std::optional<std::size_t> accepted_run(const Results& results, const std::string& side);

}  // namespace nbodymark
