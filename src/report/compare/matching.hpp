#pragma once

#include <string>
#include <vector>

#include "nbodymark/report/comparison.hpp"
#include "src/report/cases/cases.hpp"

namespace nbodymark {

struct Matching {
  std::vector<std::pair<const ResultCase*, const ResultCase*>> pairs;  ///< base, other
  CaseList only_in_base;
  CaseList only_in_other;
  CaseList of_other_setups;  ///< of the base, where another of its setups was paired
};

/// Pairs the cases that did the same work. They may differ in `by` and what follows from it, in
/// where they ran, in what one side does not record, and in the `ignored` columns; but where a side
/// has several cases that differ only so, those columns must match too. A case
/// whose setup the base lacks is paired with the base's latest setup. Outside a gate, a case of the
/// 11-column layout is paired with every case of its backend and N.
Matching match_cases(const Cases& cases, const CaseList& base, const CaseList& other,
                     const std::string& by, const ComparisonOptions& options);

}  // namespace nbodymark
