#pragma once

#include <optional>
#include <span>
#include <string>

#include "nbodymark/nbody/options.hpp"

namespace nbodymark {

/// Returns the help or version text, if that is all that was asked for. Throws usage errors.
std::optional<std::string> parse_nbody_flags(std::span<const std::string> arguments,
                                             NbodyOptions& options);

}  // namespace nbodymark
