#include <cmath>

#include "nbodymark/core/error.hpp"
#include "src/report/compare/sections.hpp"

namespace nbodymark {

Regressions find_regressions(const JudgedPairs& judged, double limit_percent) {
  const auto is_over = [&](double speedup) { return 100 * (1 / speedup - 1) > limit_percent; };
  const auto fewest_launches = static_cast<double>(samples_needed(judged.pairs.size()));
  Regressions regressions;
  std::vector<double> launches_needed;
  for (std::size_t at = 0; at < judged.pairs.size(); ++at) {
    const Verdict& verdict = judged.verdicts[at];
    if (judged.is_empty_message(at) || !is_over(verdict.speedup)) continue;
    if (verdict.word == "slower" && is_over(verdict.borne_out)) {
      ++regressions.shown;
    } else {
      regressions.suspects.push_back(at);
      launches_needed.push_back(verdict.launches_needed.value_or(fewest_launches));
    }
  }
  if (!launches_needed.empty()) {
    print_warning(
        fmt::format("{} case(s) look more than {}% slower, but the data cannot tell; about {} "
                    "launches a side would",
                    launches_needed.size(), limit_percent, std::ceil(median(launches_needed))));
  }
  return regressions;
}

}  // namespace nbodymark
