#include "src/sweep/tuning/judge.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

constexpr double kTolerableLoss = 1.03;

double median_ratio(const std::vector<double>& rival_us, const std::vector<double>& usual_us) {
  return rival_us.empty() || usual_us.empty() ? 0 : median(ratios(rival_us, usual_us));
}

bool gains(const Times& rival, const Times& usual, double typical, double mean) {
  return median_ratio(rival.typical_us, usual.typical_us) >= typical &&
         median_ratio(rival.mean_us, usual.mean_us) >= mean;
}

bool looks_better(const Times& rival, const Times& usual) {
  return gains(rival, usual, kLeastGain, 1);
}

bool beats(const Times& rival, const Times& usual, double chance) {
  const std::vector<double> by_round = ratios(rival.typical_us, usual.typical_us);
  const auto wins = std::ranges::count_if(by_round, [](double ratio) { return ratio > 1; });
  return looks_better(rival, usual) &&
         chance_of_wins(static_cast<int>(wins), static_cast<int>(by_round.size())) <= chance;
}

}  // namespace

std::vector<double> ratios(const std::vector<double>& rival_us,
                           const std::vector<double>& usual_us) {
  std::vector<double> by_round(std::min(rival_us.size(), usual_us.size()));
  for (std::size_t round = 0; round < by_round.size(); ++round)
    by_round[round] = usual_us[round] == rival_us[round] ? 1 : usual_us[round] / rival_us[round];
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

bool is_promising(const Times& rival, const Times& usual) {
  const std::vector<double> by_round = ratios(rival.typical_us, usual.typical_us);
  const auto leads =
      std::ranges::count_if(by_round, [](double ratio) { return ratio > (1 + kLeastGain) / 2; });
  return 3 * leads >= std::ssize(by_round);
}

double quoted_gain(const Times& rival, const Times& usual) {
  if (rival.typical_us.empty() || usual.typical_us.empty()) return 0;
  return median(usual.typical_us) / median(rival.typical_us);
}

Heat::Heat(const Race& race, TuningStage stage, std::size_t size,
           const std::vector<Entry>& rivals) {
  std::vector<Entry> entries{{kDefault, size}, {kControl, size}};
  entries.insert(entries.end(), rivals.begin(), rivals.end());
  times_ = race(stage, entries);
}

double Heat::gain(std::size_t rival) const {
  return std::min(median_ratio(times(rival).typical_us, usual().typical_us),
                  median_ratio(times(rival).typical_us, times_[kControl].typical_us));
}

bool Heat::looks_faster(std::size_t rival) const {
  return looks_better(times(rival), usual()) && looks_better(times(rival), times_[kControl]);
}

bool Heat::wins(std::size_t rival, double chance) const {
  return looks_faster(rival) && beats(times(rival), usual(), share_of(chance));
}

bool Heat::is_no_slower(std::size_t rival) const {
  constexpr double kLeast = 1 / kTolerableLoss;
  return gains(times(rival), usual(), kLeast, kLeast) ||
         gains(times(rival), times_[kControl], kLeast, kLeast);
}

bool Heat::looks_slower(std::size_t rival) const {
  return looks_better(usual(), times(rival)) && looks_better(times_[kControl], times(rival));
}

bool Heat::control_looks_faster() const { return looks_better(times_[kControl], usual()); }

bool Heat::control_wins(double chance) const {
  return beats(times_[kControl], usual(), share_of(chance));
}

double Heat::share_of(double chance) const {
  return chance / static_cast<double>(times_.size() - 1);
}

}  // namespace nbodymark
