#pragma once

#include "src/sweep/frontends/dialect.hpp"

namespace nbodymark {

std::unique_ptr<Table> make_imb_table(const Choices& choices, const RunDescription& run);

}  // namespace nbodymark
