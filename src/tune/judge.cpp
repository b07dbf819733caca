#include "src/tune/judge.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

constexpr double kTolerableLoss = 1.03;

double median_ratio(const std::vector<double>& alternative_us,
                    const std::vector<double>& baseline_us) {
  return alternative_us.empty() || baseline_us.empty()
             ? 0
             : median(ratios(alternative_us, baseline_us));
}

bool gains(const Times& alternative, const Times& baseline, double typical, double mean) {
  return median_ratio(alternative.typical_us, baseline.typical_us) >= typical &&
         median_ratio(alternative.mean_us, baseline.mean_us) >= mean;
}

bool looks_better(const Times& alternative, const Times& baseline) {
  return gains(alternative, baseline, kLeastGain, 1);
}

bool beats(const Times& alternative, const Times& baseline, double alpha) {
  const std::vector<double> by_round = ratios(alternative.typical_us, baseline.typical_us);
  const auto wins = std::ranges::count_if(by_round, [](double ratio) { return ratio > 1; });
  return looks_better(alternative, baseline) &&
         sign_test_p(static_cast<int>(wins), static_cast<int>(by_round.size())) <= alpha;
}

}  // namespace

std::vector<double> ratios(const std::vector<double>& alternative_us,
                           const std::vector<double>& baseline_us) {
  std::vector<double> by_round(std::min(alternative_us.size(), baseline_us.size()));
  for (std::size_t round = 0; round < by_round.size(); ++round)
    by_round[round] = baseline_us[round] == alternative_us[round]
                          ? 1
                          : baseline_us[round] / alternative_us[round];
  return by_round;
}

double sign_test_p(int wins, int rounds) {
  double ways = 1;
  double sum = 0;
  for (int heads = rounds; heads >= wins; --heads) {
    sum += ways;
    ways *= static_cast<double>(heads) / (rounds - heads + 1);
  }
  return std::ldexp(sum, -rounds);
}

bool is_promising(const Times& alternative, const Times& baseline) {
  const std::vector<double> by_round = ratios(alternative.typical_us, baseline.typical_us);
  const auto leads =
      std::ranges::count_if(by_round, [](double ratio) { return ratio > (1 + kLeastGain) / 2; });
  return 3 * leads >= std::ssize(by_round);
}

double quoted_gain(const Times& alternative, const Times& baseline) {
  if (alternative.typical_us.empty() || baseline.typical_us.empty()) return 0;
  return median(baseline.typical_us) / median(alternative.typical_us);
}

CandidateRounds::CandidateRounds(const TimeRounds& time_rounds, TuningStage stage, std::size_t size,
                                 const std::vector<Entry>& alternatives) {
  std::vector<Entry> entries{{kDefault, size}, {kControl, size}};
  entries.insert(entries.end(), alternatives.begin(), alternatives.end());
  times_ = time_rounds(stage, entries);
}

double CandidateRounds::gain(std::size_t alternative) const {
  return std::min(median_ratio(times(alternative).typical_us, baseline().typical_us),
                  median_ratio(times(alternative).typical_us, times_[kControl].typical_us));
}

bool CandidateRounds::looks_faster(std::size_t alternative) const {
  return looks_better(times(alternative), baseline()) &&
         looks_better(times(alternative), times_[kControl]);
}

bool CandidateRounds::wins(std::size_t alternative, double alpha) const {
  return looks_faster(alternative) && beats(times(alternative), baseline(), share_of(alpha));
}

bool CandidateRounds::is_no_slower(std::size_t alternative) const {
  constexpr double kLeast = 1 / kTolerableLoss;
  return gains(times(alternative), baseline(), kLeast, kLeast) ||
         gains(times(alternative), times_[kControl], kLeast, kLeast);
}

bool CandidateRounds::looks_slower(std::size_t alternative) const {
  return looks_better(baseline(), times(alternative)) &&
         looks_better(times_[kControl], times(alternative));
}

bool CandidateRounds::control_looks_faster() const {
  return looks_better(times_[kControl], baseline());
}

bool CandidateRounds::control_wins(double alpha) const {
  return beats(times_[kControl], baseline(), share_of(alpha));
}

double CandidateRounds::share_of(double alpha) const {
  return alpha / static_cast<double>(times_.size() - 1);
}

}  // namespace nbodymark
