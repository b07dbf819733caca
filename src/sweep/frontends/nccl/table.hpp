#pragma once

#include "src/sweep/frontends/dialect.hpp"

namespace nbodymark {

std::unique_ptr<Table> make_nccl_table(const Choices& choices, const RunDescription& run);

}  // namespace nbodymark
