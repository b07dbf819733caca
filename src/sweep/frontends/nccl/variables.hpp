#pragma once

#include "src/sweep/frontends/dialect.hpp"

namespace nbodymark {

/// Reads NCCL_TESTS_SPLIT, _SPLIT_MASK and _MIN_BW. Throws a usage error for NCCL_TESTS_DEVICE.
void read_nccl_variables(Choices& choices);

}  // namespace nbodymark
