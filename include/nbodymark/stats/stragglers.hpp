#pragma once

#include <cstddef>
#include <vector>

namespace nbodymark {

struct Straggler {
  std::size_t index;
  double rate;
  double usual_rate;
};

/// Of peers that should be equally fast, each with its trials' rates: those whose median is under
/// 90% of the usual one, and whose best trial is slower than the usual worst one.
std::vector<Straggler> find_stragglers(const std::vector<std::vector<double>>& rates);

}  // namespace nbodymark
