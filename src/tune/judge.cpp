#include "src/tune/judge.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

constexpr double kTolerableLoss = 1.03;

double median_ratio(const std::vector<double>& rival_us, const std::vector<double>& baseline_us) {
  return rival_us.empty() || baseline_us.empty() ? 0 : median(ratios(rival_us, baseline_us));
}

bool gains(const Times& alternative, const Times& usual, double typical, double mean) {
  return median_ratio(alternative.typical_us, usual.typical_us) >= typical &&
         median_ratio(alternative.mean_us, usual.mean_us) >= mean;
}

bool looks_better(const Times& alternative, const Times& usual) {
  return gains(alternative, usual, kLeastGain, 1);
}

bool beats(const Times& alternative, const Times& usual, double chance) {
  const std::vector<double> by_round = ratios(alternative.typical_us, usual.typical_us);
  const auto wins = std::ranges::count_if(by_round, [](double ratio) { return ratio > 1; });
  return looks_better(alternative, usual) &&
         chance_of_wins(static_cast<int>(wins), static_cast<int>(by_round.size())) <= chance;
}

}  // namespace

std::vector<double> ratios(const std::vector<double>& rival_us,
                           const std::vector<double>& baseline_us) {
  std::vector<double> by_round(std::min(rival_us.size(), baseline_us.size()));
  for (std::size_t round = 0; round < by_round.size(); ++round)
    by_round[round] =
        baseline_us[round] == rival_us[round] ? 1 : baseline_us[round] / rival_us[round];
  return by_round;
}

double chance_of_wins(int wins, int rounds) {
  double ways = 1;
  double sum = 0;
  for (int heads = rounds; heads >= wins; --heads) {
    sum += ways;
    ways *= static_cast<double>(heads) / (rounds - heads + 1);
  }
  return std::ldexp(sum, -rounds);
}

bool is_promising(const Times& alternative, const Times& usual) {
  const std::vector<double> by_round = ratios(alternative.typical_us, usual.typical_us);
  const auto leads =
      std::ranges::count_if(by_round, [](double ratio) { return ratio > (1 + kLeastGain) / 2; });
  return 3 * leads >= std::ssize(by_round);
}

double quoted_gain(const Times& alternative, const Times& usual) {
  if (alternative.typical_us.empty() || usual.typical_us.empty()) return 0;
  return median(usual.typical_us) / median(alternative.typical_us);
}

CandidateRounds::CandidateRounds(const TimeRounds& time_rounds, TuningStage stage, std::size_t size,
                                 const std::vector<Entry>& alternatives) {
  std::vector<Entry> entries{{kDefault, size}, {kControl, size}};
  entries.insert(entries.end(), alternatives.begin(), alternatives.end());
  times_ = time_rounds(stage, entries);
}

double CandidateRounds::gain(std::size_t alternative) const {
  return std::min(median_ratio(times(alternative).typical_us, usual().typical_us),
                  median_ratio(times(alternative).typical_us, times_[kControl].typical_us));
}

bool CandidateRounds::looks_faster(std::size_t alternative) const {
  return looks_better(times(alternative), usual()) &&
         looks_better(times(alternative), times_[kControl]);
}

bool CandidateRounds::wins(std::size_t alternative, double chance) const {
  return looks_faster(alternative) && beats(times(alternative), usual(), share_of(chance));
}

bool CandidateRounds::is_no_slower(std::size_t alternative) const {
  constexpr double kLeast = 1 / kTolerableLoss;
  return gains(times(alternative), usual(), kLeast, kLeast) ||
         gains(times(alternative), times_[kControl], kLeast, kLeast);
}

bool CandidateRounds::looks_slower(std::size_t alternative) const {
  return looks_better(usual(), times(alternative)) &&
         looks_better(times_[kControl], times(alternative));
}

bool CandidateRounds::control_looks_faster() const {
  return looks_better(times_[kControl], usual());
}

bool CandidateRounds::control_wins(double chance) const {
  return beats(times_[kControl], usual(), share_of(chance));
}

double CandidateRounds::share_of(double chance) const {
  return chance / static_cast<double>(times_.size() - 1);
}

}  // namespace nbodymark
