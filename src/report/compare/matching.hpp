#pragma once

#include <string>
#include <vector>

#include "nbodymark/report/dataset.hpp"

namespace nbodymark {

using Side = std::vector<const ResultCase*>;

struct Matching {
  std::vector<std::pair<const ResultCase*, const ResultCase*>> pairs;  ///< base, other
  Side only_in_base;
  Side only_in_other;
};

/// Pairs the cases that did the same work. They may differ in `by` and what follows from it, in
/// where they ran, in what one side does not record, and in the `ignored` columns; but where a side
/// has several cases that differ only so, those columns must match too.
Matching match_cases(const Dataset& dataset, const Side& base, const Side& other,
                     const std::string& by, const Cells& ignored);

}  // namespace nbodymark
