#include "src/report/compare/verdict.hpp"

#include <algorithm>

#include "nbodymark/stats/median.hpp"
#include "nbodymark/stats/rank_test.hpp"

namespace nbodymark {
namespace {

constexpr double kLevel = 0.05;

bool can_succeed(const std::vector<double>& a, const std::vector<double>& b, std::size_t tests) {
  return std::min(a.size(), b.size()) > 1 &&
         least_p(a.size(), b.size()) * static_cast<double>(tests) <= kLevel;
}

/// Two one-sided tests: each side lies below the other raised by the margin.
bool are_equivalent(const std::vector<double>& a, const std::vector<double>& b) {
  const auto raised = [](std::vector<double> values) {
    for (double& value : values) value *= 1 + kSameWithin;
    return values;
  };
  return chance_of_lying_below(a, raised(b)) <= kLevel &&
         chance_of_lying_below(b, raised(a)) <= kLevel;
}

bool ranges_overlap(const std::vector<double>& a, const std::vector<double>& b) {
  return std::ranges::min(a) <= std::ranges::max(b) && std::ranges::min(b) <= std::ranges::max(a);
}

/// With the verdict that stands unless the test succeeds, and the p before adjustment.
Verdict examine(const CasePair& pair, std::size_t tests) {
  std::vector<double> base = pair.base->launch_medians();
  std::vector<double> other = pair.other->launch_medians();
  Verdict verdict{.basis = Basis::launches};
  bool launches_disagree = false;
  if (!can_succeed(base, other, tests)) {
    launches_disagree = ranges_overlap(base, other);
    base = pair.base->values;
    other = pair.other->values;
    verdict.basis = can_succeed(base, other, tests) ? Basis::trials : Basis::ratio;
  }
  verdict.base_median = median(base);
  verdict.new_median = median(other);
  const auto oriented = [&](double ratio) { return pair.higher_is_better ? ratio : 1 / ratio; };
  verdict.speedup = oriented(verdict.new_median / verdict.base_median);
  const auto base_interval = median_interval(base);
  const auto interval = median_interval(other);
  if (base_interval && interval && base_interval->low > 0 && interval->low > 0) {
    const double one = oriented(interval->low / base_interval->high);
    const double two = oriented(interval->high / base_interval->low);
    verdict.low = std::min(one, two);
    verdict.high = std::max(one, two);
  }

  if (verdict.basis == Basis::ratio) {
    const bool differs = std::max(verdict.speedup, 1 / verdict.speedup) > 1 + kSameWithin;
    verdict.word = !differs ? "same" : (verdict.speedup > 1 ? "faster" : "slower");
    return verdict;
  }
  // Trials of one launch are correlated, so they may not overrule what few launches there are.
  if (!launches_disagree) verdict.p = two_sided_p(base, other);
  verdict.word = are_equivalent(base, other) ? "same" : "cannot tell";
  return verdict;
}

}  // namespace

std::vector<Verdict> judge(std::span<const CasePair> pairs) {
  std::vector<Verdict> verdicts;
  std::vector<double> p_values;
  for (const CasePair& pair : pairs)
    p_values.push_back(verdicts.emplace_back(examine(pair, pairs.size())).p.value_or(1));
  p_values = holm_adjusted(p_values);
  for (std::size_t at = 0; at < verdicts.size(); ++at) {
    Verdict& verdict = verdicts[at];
    if (!verdict.p) continue;
    verdict.p = p_values[at];
    if (p_values[at] <= kLevel && verdict.speedup != 1)
      verdict.word = verdict.speedup > 1 ? "faster" : "slower";
  }
  return verdicts;
}

std::size_t samples_needed(std::size_t tests) {
  std::size_t samples = 2;
  while (least_p(samples, samples) * static_cast<double>(tests) > kLevel) ++samples;
  return samples;
}

}  // namespace nbodymark
