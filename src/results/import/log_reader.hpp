#pragma once

#include <string_view>

#include "src/results/import/log_output.hpp"

namespace nbodymark {

/// Gives `output` the rows of every table of IMB, nccl-tests or OSU in a log. Whatever is left out
/// gets a warning.
void read_log(std::string_view text, LogOutput& output);

}  // namespace nbodymark
