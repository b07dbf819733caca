#include "src/report/model/fit/consensus.hpp"

#include <algorithm>
#include <cmath>

namespace nbodymark {
namespace {

/// For each parameter, four times its largest value, with the others at their least and their most.
std::vector<Configuration> probes_beyond(std::span<const Point> points) {
  const auto [lowest, highest] = bounds_of(points);
  std::vector<Configuration> probes;
  for (std::size_t at = 0; at < highest.size(); ++at) {
    if (lowest[at] == highest[at]) continue;
    for (const Configuration& others : {lowest, highest})
      probes.emplace_back(others)[at] = 4 * highest[at];
  }
  return probes;
}

}  // namespace

Formula most_central(const std::vector<Hypothesis>& hypotheses, std::span<const Point> points) {
  std::vector<double> distances(hypotheses.size());
  std::vector<double> logs(hypotheses.size());
  for (const Configuration& probe : probes_beyond(points)) {
    std::ranges::transform(hypotheses, logs.begin(), [&](const Hypothesis& each) {
      return std::log(std::max(each.formula.at(probe), 1e-300));
    });
    for (std::size_t own = 0; own < logs.size(); ++own) {
      for (std::size_t other = 0; other < logs.size(); ++other)
        distances[own] += hypotheses[other].odds * std::abs(logs[own] - logs[other]);
    }
  }
  // One that the data speak against is not printed, however central.
  constexpr double kLeastOdds = 0.1;
  distances.resize(std::ranges::count_if(
      hypotheses, [](const Hypothesis& each) { return each.odds >= kLeastOdds; }));
  // Of those that are nearly as central, the likeliest.
  const double enough = 1.05 * std::ranges::min(distances);
  return hypotheses[std::ranges::find_if(distances,
                                         [&](double distance) { return distance <= enough; }) -
                    distances.begin()]
      .formula;
}

}  // namespace nbodymark
