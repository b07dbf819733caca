#pragma once

#include <cstddef>
#include <vector>

namespace nbodymark {

/// One copy's rows of one case.
struct CopyTrials {
  std::vector<double> rates;  ///< of the rows that are right
  bool any_wrong = false;
};

struct SlowCopy {
  std::size_t index;
  double rate;
  double usual_rate;
};

/// Of copies that should be equally fast: those whose median is under 90% of the usual one, and
/// whose best trial is slower than the usual worst one. A copy that was ever wrong takes no part.
std::vector<SlowCopy> find_slow_copies(const std::vector<CopyTrials>& copies);

}  // namespace nbodymark
