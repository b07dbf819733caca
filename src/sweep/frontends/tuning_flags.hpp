#pragma once

#include "src/sweep/frontends/dialect.hpp"

// --guidelines and --tune, which are sized as IMB would.
namespace nbodymark {

void add_tuning_flags(CommandLine& line, Choices& choices);

/// Runs before the dialect's defaults are applied. Throws usage errors.
void apply_tuning_defaults(const CommandLine& line, Choices& choices, std::string& format);

/// The operations that run when none is named.
std::string_view default_tuning_operations(const Choices& choices);

/// Runs once the tasks are made. Throws usage errors.
void settle_tuning(const CommandLine& line, Choices& choices);

}  // namespace nbodymark
