#pragma once

#include <string>

#include "src/report/summary/scaling.hpp"

// The dataset must have been read with summary_columns(requirements).
namespace nbodymark {

/// "met", "MISSED" and what, or nothing if the case is in no rule's scope.
std::string outcome_of(const ResultCase& item, const Scaling& scaling, const Rules& requirements);

/// Says so of each that does not.
bool all_match_a_row(const Dataset& dataset, const Rules& requirements);

}  // namespace nbodymark
