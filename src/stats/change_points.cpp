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
  for (std::size_t at = 0; at < logs.size(); ++at)
    smooth[at] =
        median_of(Logs(logs).subspan(std::clamp<std::size_t>(at, 1, logs.size() - 2) - 1, 3));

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
  const double deviation = standard_deviation(logs);
  const auto strength = [&](std::size_t at) {
    const Logs both = Logs(logs).subspan(edges[at - 1], edges[at + 1] - edges[at - 1]);
    const std::size_t before = edges[at] - edges[at - 1];
    const double error = deviation * weight_of_split(before, both.size());
    return std::abs(median_of(both.first(before)) - median_of(both.subspan(before))) /
           std::max(std::log(kLeastFactor), kLeastStandardErrors * error);
  };
  while (edges.size() > 2) {
    std::pair<double, std::size_t> weakest{strength(1), 1};
    for (std::size_t at = 2; at + 1 < edges.size(); ++at)
      weakest = std::min(weakest, {strength(at), at});
    if (weakest.first >= 1) break;
    edges.erase(edges.begin() + static_cast<std::ptrdiff_t>(weakest.second));
  }
  return_borrowed_values(logs, edges);
  return {edges.begin() + 1, edges.end() - 1};
}

}  // namespace nbodymark
