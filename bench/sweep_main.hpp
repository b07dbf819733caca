#pragma once

#include <optional>

#include "nbodymark/schema/operations.hpp"

namespace nbodymark {

/// The command line and main of a program that runs `only` that operation, or any.
int sweep_main(int argc, char** argv, std::optional<OperationId> only);

}  // namespace nbodymark
