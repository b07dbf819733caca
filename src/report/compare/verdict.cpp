#include "src/report/compare/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "nbodymark/stats/rank_test.hpp"
#include "nbodymark/stats/student.hpp"

namespace nbodymark {
namespace {

using Values = std::vector<double>;

constexpr double kSame = 1 + kSameWithin;

bool can_succeed(const Values& a, const Values& b, std::size_t tests) {
  return std::min(a.size(), b.size()) > 1 &&
         least_p(a.size(), b.size()) * static_cast<double>(tests) <= kLevel;
}

Basis basis_of(const CasePair& pair, std::size_t tests) {
  const Values base = pair.base->run_medians();
  if (can_succeed(base, pair.other->run_medians(), tests)) return Basis::runs;
  if (base.size() >= kShortestHistory) return Basis::history;
  return can_succeed(pair.base->values(), pair.other->values(), tests) ? Basis::trials
                                                                       : Basis::ratio;
}

Values samples_of(const ResultCase* item, Basis basis) {
  return basis == Basis::runs || basis == Basis::history ? item->run_medians() : item->values();
}

Interval speedups_between(const CasePair& pair, Values base, Values other, double level) {
  if (!pair.higher_is_better) base.swap(other);
  for (Values* values : {&base, &other})
    std::erase_if(*values, [](double value) { return value <= 0; });
  return ratio_interval(base, other, level);
}

Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

/// Trials of one run are correlated. They may not overrule what few runs there are, nor
/// claim to know how little one run differs from the next.
Interval least_interval(const CasePair& pair, double speedup) {
  return hull(speedups_between(pair, pair.base->run_medians(), pair.other->run_medians(), 0),
              {speedup / kSame, speedup * kSame});
}

bool holds_one(Interval interval) { return interval.low <= 1 && interval.high >= 1; }

/// With the p before adjustment.
Verdict examine(const CasePair& pair, std::size_t tests) {
  Verdict verdict{.basis = basis_of(pair, tests)};
  const Values base = samples_of(pair.base, verdict.basis);
  const Values other = samples_of(pair.other, verdict.basis);
  verdict.base_median = median(base);
  verdict.new_median = median(other);
  const double ratio = verdict.new_median / verdict.base_median;
  verdict.speedup = pair.higher_is_better ? ratio : 1 / ratio;
  if (verdict.basis == Basis::runs ||
      (verdict.basis == Basis::trials && !holds_one(least_interval(pair, verdict.speedup))))
    verdict.p = two_sided_p(base, other);
  return verdict;
}

/// Adjusts them, and returns the level at which an interval excludes 1 just where Holm's test does.
double adjust_p_values(std::vector<Verdict>& verdicts) {
  Values p_values;
  for (const Verdict& verdict : verdicts) p_values.push_back(verdict.p.value_or(1));
  p_values = holm_adjusted(p_values);
  for (std::size_t at = 0; at < verdicts.size(); ++at) {
    if (verdicts[at].p) verdicts[at].p = p_values[at];
  }
  const auto open = std::ranges::count_if(p_values, [](double p) { return p > kLevel; });
  return kLevel / static_cast<double>(std::max<std::ptrdiff_t>(open, 1));
}

Interval tested_interval(const CasePair& pair, const Verdict& verdict, double holm_level) {
  const Interval tested = speedups_between(pair, samples_of(pair.base, verdict.basis),
                                           samples_of(pair.other, verdict.basis),
                                           verdict.basis == Basis::ratio ? kLevel : holm_level);
  return hull(tested, verdict.basis == Basis::runs ? Interval{verdict.speedup, verdict.speedup}
                                                   : least_interval(pair, verdict.speedup));
}

/// The standard deviation of the logarithms of the runs' medians; 0 of fewer than three.
double run_sigma(const ResultCase* item) {
  Values logs;
  for (const double value : item->run_medians()) {
    if (value > 0) logs.push_back(std::log(value));
  }
  if (logs.size() < 3) return 0;
  const auto count = static_cast<double>(logs.size());
  const double mean = std::reduce(logs.begin(), logs.end()) / count;
  double squares = 0;
  for (const double value : logs) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (count - 1));
}

/// For an even chance that a rank test shows the difference, or that it is within 5%.
double runs_to_decide(const CasePair& pair, double speedup, double normal_quantile) {
  constexpr double kRankTestsCost = 1.16;  // at the worst, over Student's test
  const double gap = std::abs(std::log(speedup));
  const double of_base = run_sigma(pair.base);
  const double of_other = run_sigma(pair.other);
  const double sigma = (of_base + of_other) / (of_base > 0 && of_other > 0 ? 2 : 1);
  const double errors = normal_quantile * sigma / std::max(gap, std::log(kSame) - gap);
  return std::ceil(kRankTestsCost * (2 * errors * errors + normal_quantile * normal_quantile / 4));
}

bool has_repeats(const CasePair& pair) { return std::min(pair.base->count, pair.other->count) > 1; }

/// Student's prediction interval for the new side, from the base's runs. Medians vary by up to a
/// quarter more than means do.
Interval history_interval(const CasePair& pair, double speedup, std::size_t tests) {
  const std::size_t runs = pair.base->run_medians().size();
  const double error = std::max(run_sigma(pair.base), kLeastSigma) *
                       std::sqrt(std::numbers::pi / 2 / static_cast<double>(runs) +
                                 1.0 / static_cast<double>(pair.other->run_medians().size()));
  // Times have longer tails than a log-normal distribution, so the level is halved.
  const double factor =
      std::exp(student_quantile(kLevel / 2 / static_cast<double>(tests), runs - 1) * error);
  return {speedup / factor, speedup * factor};
}

}  // namespace

Change change_within(Interval speedups, bool may_be_same) {
  if (!holds_one(speedups)) return speedups.low > 1 ? Change::faster : Change::slower;
  return may_be_same && speedups.low > 1 / kSame && speedups.high < kSame ? Change::same
                                                                          : Change::unknown;
}

std::vector<Verdict> judge(std::span<const CasePair> pairs) {
  if (pairs.empty()) return {};
  std::vector<Verdict> verdicts;
  for (const CasePair& pair : pairs) verdicts.push_back(examine(pair, pairs.size()));
  const double holm_level = adjust_p_values(verdicts);
  const double normal_quantile = student_quantile(kLevel / static_cast<double>(pairs.size()), 1000);
  const std::size_t fewest_runs = samples_needed(pairs.size());
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    const CasePair& pair = pairs[at];
    Verdict& verdict = verdicts[at];
    if (verdict.basis == Basis::history) {
      verdict.interval = history_interval(pair, verdict.speedup, pairs.size());
    } else if (has_repeats(pair)) {
      verdict.interval = tested_interval(pair, verdict, holm_level);
    }
    verdict.change =
        change_within(verdict.interval ? *verdict.interval : least_interval(pair, verdict.speedup),
                      has_repeats(pair));
    if (verdict.change != Change::unknown) continue;
    const std::size_t fewer =
        std::min(pair.base->run_medians().size(), pair.other->run_medians().size());
    verdict.runs_needed = std::max(runs_to_decide(pair, verdict.speedup, normal_quantile),
                                   static_cast<double>(std::max(fewest_runs, fewer + 1)));
  }
  return verdicts;
}

std::size_t samples_needed(std::size_t tests) {
  std::size_t samples = 2;
  while (least_p(samples, samples) * static_cast<double>(tests) > kLevel) ++samples;
  return samples;
}

}  // namespace nbodymark
