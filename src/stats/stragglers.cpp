#include "nbodymark/stats/stragglers.hpp"

#include <algorithm>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {

std::vector<Straggler> find_stragglers(const std::vector<std::vector<double>>& rates) {
  std::vector<double> medians;
  std::vector<double> worst;
  for (const std::vector<double>& trials : rates) {
    medians.push_back(median(trials));
    worst.push_back(std::ranges::min(trials));
  }
  if (rates.size() < 2) return {};

  // Just above the middle, so that of two peers the faster is the usual one.
  const double usual = percentile(medians, 51);
  const double usual_worst = percentile(worst, 51);
  std::vector<Straggler> found;
  for (std::size_t at = 0; at < rates.size(); ++at) {
    if (medians[at] < 0.9 * usual && std::ranges::max(rates[at]) < usual_worst)
      found.push_back({at, medians[at], usual});
  }
  return found;
}

}  // namespace nbodymark
