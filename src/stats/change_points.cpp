#include "nbodymark/stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

using Logs = std::span<const double>;

constexpr std::size_t kShortestLevel = 3;
constexpr double kLeastFactor = 1.1;
constexpr double kLeastStandardErrors = 6;  // the best of many splits, in each of many series

double median_of(Logs logs) { return median({logs.begin(), logs.end()}); }

/// From the steps between neighbours, which a change of level hardly moves.
double standard_deviation(Logs logs) {
  std::vector<double> steps;
  for (std::size_t at = 1; at < logs.size(); ++at)
    steps.push_back(std::abs(logs[at] - logs[at - 1]));
  return percentile(steps, 70) / 1.466;  // that percentile for a normal distribution
}

double weight_of_split(std::size_t before, std::size_t count) {
  return std::sqrt(static_cast<double>(count) / static_cast<double>(before * (count - before)));
}

/// By least squares.
std::size_t best_split(Logs logs) {
  const double mean =
      std::accumulate(logs.begin(), logs.end(), 0.0) / static_cast<double>(logs.size());
  std::pair<double, std::size_t> best{0, kShortestLevel};
  double sum = 0;
  for (std::size_t before = 1; before + kShortestLevel <= logs.size(); ++before) {
    sum += logs[before - 1] - mean;
    if (before >= kShortestLevel)
      best = std::max(best, {std::abs(sum) * weight_of_split(before, logs.size()), before});
  }
  return best.second;
}

/// Removes the weakest edge between two levels, until all that are left are significant.
void join_weak_edges(Logs logs, std::vector<std::size_t>& edges) {
  const double sigma = standard_deviation(logs);
  const auto level = [&](std::size_t at) {
    return median_of(logs.subspan(edges[at], edges[at + 1] - edges[at]));
  };
  std::vector<double> levels;
  for (std::size_t at = 0; at + 1 < edges.size(); ++at) levels.push_back(level(at));
  const auto strength = [&](std::size_t at) {
    if (at == 0 || at >= levels.size()) return HUGE_VAL;
    const double error =
        sigma * weight_of_split(edges[at] - edges[at - 1], edges[at + 1] - edges[at - 1]);
    return std::abs(levels[at - 1] - levels[at]) /
           std::max(std::log(kLeastFactor), kLeastStandardErrors * error);
  };
  std::vector<double> strengths;
  for (std::size_t at = 0; at < edges.size(); ++at) strengths.push_back(strength(at));
  while (true) {
    const auto at = std::ranges::min_element(strengths) - strengths.begin();
    if (strengths[at] >= 1) return;
    edges.erase(edges.begin() + at);
    levels.erase(levels.begin() + at);
    strengths.erase(strengths.begin() + at);
    levels[at - 1] = level(at - 1);
    for (const auto near : {at - 1, at}) strengths[near] = strength(near);
  }
}

/// Two values at either end outvote a third that belongs to the level beside them, and would date
/// the change one value off.
void return_borrowed_values(Logs logs, std::vector<std::size_t>& edges) {
  if (edges.size() < 3) return;
  const auto level = [&](std::size_t at) {
    return median_of(logs.subspan(edges[at], edges[at + 1] - edges[at]));
  };
  const auto is_nearer = [&](std::size_t value, std::size_t other_level, std::size_t own_level) {
    return std::abs(logs[value] - level(other_level)) < std::abs(logs[value] - level(own_level));
  };
  if (edges[1] == kShortestLevel && is_nearer(edges[1] - 1, 1, 0)) --edges[1];
  const std::size_t last = edges.size() - 2;
  if (logs.size() - edges[last] == kShortestLevel && is_nearer(edges[last], last - 1, last))
    ++edges[last];
}

}  // namespace

std::vector<std::size_t> change_points(const std::vector<double>& values) {
  if (values.size() < 2 * kShortestLevel) return {};
  std::vector<double> logs(values.size());
  std::ranges::transform(values, logs.begin(), [](double value) { return std::log(value); });
  // A running median drops lone outliers, and keeps a step where it is.
  std::vector<double> smooth(logs.size());
  for (std::size_t at = 0; at < logs.size(); ++at) {
    const std::size_t middle = std::clamp<std::size_t>(at, 1, logs.size() - 2);
    const auto [low, high] = std::minmax(logs[middle - 1], logs[middle + 1]);
    smooth[at] = std::clamp(logs[middle], low, high);
  }

  // Split as far as it goes, and then join again: a level that comes back shows in no single split.
  std::vector<std::size_t> edges{0, logs.size()};
  for (std::size_t at = 0; at + 1 < edges.size();) {
    const Logs part = Logs(smooth).subspan(edges[at], edges[at + 1] - edges[at]);
    const auto [least, most] = std::ranges::minmax(part);
    if (part.size() < 2 * kShortestLevel || most - least < std::log(kLeastFactor)) {
      ++at;
    } else {
      edges.insert(edges.begin() + static_cast<std::ptrdiff_t>(at) + 1,
                   edges[at] + best_split(part));
    }
  }
  join_weak_edges(logs, edges);
  return_borrowed_values(logs, edges);
  return {edges.begin() + 1, edges.end() - 1};
}

}  // namespace nbodymark
