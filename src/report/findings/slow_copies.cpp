#include "nbodymark/report/slow_copies.hpp"

#include <algorithm>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {

std::vector<SlowCopy> find_slow_copies(const std::vector<CopyTrials>& copies) {
  const auto takes_part = [](const CopyTrials& copy) {
    return !copy.any_wrong && !copy.rates.empty();
  };
  std::vector<double> medians;
  std::vector<double> worst;
  for (const CopyTrials& copy : copies) {
    if (!takes_part(copy)) continue;
    medians.push_back(median(copy.rates));
    worst.push_back(std::ranges::min(copy.rates));
  }
  if (medians.size() < 2) return {};

  // Just above the middle, so that of two peers the faster is the usual one.
  const double usual = percentile(medians, 51);
  const double usual_worst = percentile(worst, 51);
  std::vector<SlowCopy> found;
  for (std::size_t at = 0; at < copies.size(); ++at) {
    const std::vector<double>& rates = copies[at].rates;
    if (takes_part(copies[at]) && median(rates) < 0.9 * usual &&
        std::ranges::max(rates) < usual_worst)
      found.push_back({at, median(rates), usual});
  }
  return found;
}

}  // namespace nbodymark
