#pragma once

#include "src/sweep/frontends/dialect.hpp"

namespace nbodymark {

/// NCCL_TESTS_SPLIT, _SPLIT_MASK and _MIN_BW. Throws a usage error for any other that acts.
void read_nccl_variables(Choices& choices);

}  // namespace nbodymark
