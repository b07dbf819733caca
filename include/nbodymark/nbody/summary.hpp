#pragma once

#include <string>
#include <vector>

#include "nbodymark/nbody/agreement.hpp"
#include "nbodymark/schema/nbody_row.hpp"

namespace nbodymark {

/// A line for each case, whose rows are one entry of `cases`, and then what the checks found.
std::string format_summary(const std::vector<std::vector<NbodyRow>>& cases,
                           const Agreement& agreement);

}  // namespace nbodymark
