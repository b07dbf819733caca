#pragma once

#include "src/sweep/dialects/dialect.hpp"

namespace nbodymark {

std::unique_ptr<Table> make_nccl_table(const Choices& choices, const Launch& launch);

}  // namespace nbodymark
