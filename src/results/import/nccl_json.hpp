#pragma once

#include <string_view>

#include "src/results/import/log_output.hpp"

namespace nbodymark {

/// Adds the rows of what nccl-tests' -J writes. False if `text` is not that.
bool read_nccl_json(std::string_view text, LogOutput& output);

}  // namespace nbodymark
