#pragma once

#include <string>
#include <vector>

#include "nbodymark/schema/nbody_row.hpp"
#include "src/nbody/verify/agreement.hpp"

namespace nbodymark {

/// By copy, and then by trial.
using CopyRows = std::vector<std::vector<NbodyRow>>;

struct CaseRows {
  std::string description;
  CopyRows copies;
};

/// A line for each case and device, and then what the checks found. Empty if there are no rows.
std::string format_summary(const std::vector<CaseRows>& cases, const Tallies& tallies);

}  // namespace nbodymark
