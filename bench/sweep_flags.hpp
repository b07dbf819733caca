#pragma once

#include <optional>
#include <span>
#include <string>

#include "nbodymark/collective/options.hpp"

namespace nbodymark {

/// For a program that runs `only` that operation, or any. Returns the help or version text, if that
/// is all that was asked for. Throws usage errors.
std::optional<std::string> parse_sweep_flags(std::span<const std::string> arguments,
                                             std::optional<OperationId> only,
                                             SweepOptions& options);

}  // namespace nbodymark
