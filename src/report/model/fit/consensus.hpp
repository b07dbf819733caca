#pragma once

#include <span>
#include <vector>

#include "src/report/model/fit/search.hpp"

namespace nbodymark {

struct Hypothesis {
  Formula formula;
  double odds;  ///< against the likeliest, which comes first
};

/// The formula that stays nearest to all the others. Formulas that fit equally well diverge beyond
/// the data, where their average predicts best but is too long to read.
Formula most_central(const std::vector<Hypothesis>& hypotheses, std::span<const Point> points);

}  // namespace nbodymark
