#pragma once

#include <span>
#include <vector>

#include "src/report/model/fit/search.hpp"

namespace nbodymark {

struct Hypothesis {
  Formula formula;
  double odds;  ///< against the likeliest, which comes first
};

/// Formulas that fit equally well part ways beyond the data. Their average predicts best there, but
/// cannot be read, so this is the one formula that stays nearest to all the others.
Formula most_central(const std::vector<Hypothesis>& hypotheses, std::span<const Point> points);

}  // namespace nbodymark
