#pragma once

#include <filesystem>

#include "src/tune/comparison.hpp"

namespace nbodymark {

/// Collective. Times each collective of `plan` beside its replacements, and prints those that lose.
void check_guidelines(const TuningContext& context, std::vector<Series> plan);

/// Collective. Times the library's algorithms, and updates its tuning file. An operation that the
/// library follows no rules for is an error if `were_named`, and is otherwise skipped.
void tune(const TuningContext& context, std::vector<Series> plan, const std::filesystem::path& file,
          bool were_named);

}  // namespace nbodymark
