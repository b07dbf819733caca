#pragma once

#include <optional>
#include <span>
#include <string>

#include "nbodymark/nbody/driver.hpp"

namespace nbodymark {

/// Returns the help or version text, if that is all that was asked for. Throws usage errors.
std::optional<std::string> parse_nbody_flags(std::span<const std::string> arguments,
                                             NbodyOptions& options);

/// The driver's main. Tests pass backends with faults in them.
int nbody_main(int argc, char** argv, MakeBackends make_backends);

}  // namespace nbodymark
