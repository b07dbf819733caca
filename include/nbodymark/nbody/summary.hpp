#pragma once

#include <string>
#include <vector>

#include "nbodymark/nbody/agreement.hpp"
#include "nbodymark/schema/nbody_row.hpp"

namespace nbodymark {

/// By copy, and then by trial.
using CaseRows = std::vector<std::vector<NbodyRow>>;

/// A line for each case and device, and then what the checks found. Empty if there are no rows.
std::string format_summary(const std::vector<CaseRows>& cases, const Tallies& tallies);

}  // namespace nbodymark
