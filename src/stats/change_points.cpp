#include "nbodymark/stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

using Logs = std::span<const double>;

constexpr std::size_t kFewestValues = 5;
constexpr double kLeastFactor = 1.1;
constexpr double kLeastStandardErrors = 6;  // the best of many splits, in each of many series

double median_of(Logs logs) { return median({logs.begin(), logs.end()}); }

double weight_of_split(std::size_t before, std::size_t count) {
  return std::sqrt(static_cast<double>(count) / static_cast<double>(before * (count - before)));
}

/// By least squares.
std::size_t best_split(Logs logs) {
  const double mean =
      std::accumulate(logs.begin(), logs.end(), 0.0) / static_cast<double>(logs.size());
  std::pair<double, std::size_t> best{0, 1};
  double sum = 0;
  for (std::size_t before = 1; before < logs.size(); ++before) {
    sum += logs[before - 1] - mean;
    best = std::max(best, {std::abs(sum) * weight_of_split(before, logs.size()), before});
  }
  return best.second;
}

double least_change(double standard_error) {
  return std::max(std::log(kLeastFactor), kLeastStandardErrors * standard_error);
}

/// Removes the weakest edge between two levels, until all that are left are significant. A lone
/// value first joins the nearer of its neighbours.
void join_weak_edges(Logs logs, Logs raw_logs, double sigma, std::vector<std::size_t>& edges) {
  const auto level = [&](std::size_t at) {
    return median_of(logs.subspan(edges[at], edges[at + 1] - edges[at]));
  };
  constexpr double kBelowAnyStrength = 1e4;
  std::vector<double> levels;
  for (std::size_t at = 0; at + 1 < edges.size(); ++at) levels.push_back(level(at));
  // A slowdown that is noisy must not hide behind its own noise, where the level beside it is
  // steady.
  const auto sigma_beside = [&](std::size_t edge) {
    constexpr std::size_t kRuns = 6;
    constexpr double kMargin = 5;  // for an estimate from so few
    double least = sigma;
    const auto consider = [&](std::size_t begin) {
      least = std::min(
          least, kMargin * step_sigma({raw_logs.data() + begin, raw_logs.data() + begin + kRuns}));
    };
    if (edges[edge] - edges[edge - 1] >= kRuns) consider(edges[edge] - kRuns);
    if (edges[edge + 1] - edges[edge] >= kRuns) consider(edges[edge]);
    return least;
  };
  const auto strength = [&](std::size_t at) {
    if (at == 0 || at >= levels.size()) return HUGE_VAL;
    if (std::min(edges[at] - edges[at - 1], edges[at + 1] - edges[at]) < 2)
      return std::abs(levels[at - 1] - levels[at]) - kBelowAnyStrength;
    const double error = sigma_beside(at) *
                         weight_of_split(edges[at] - edges[at - 1], edges[at + 1] - edges[at - 1]);
    return std::abs(levels[at - 1] - levels[at]) / least_change(error);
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

/// A slowdown that has just ended must not be shown as still going on.
void add_recovery(Logs logs, double sigma, std::vector<std::size_t>& edges) {
  if (edges.size() < 3) return;
  const std::size_t last = edges[edges.size() - 2];
  const std::size_t before = edges[edges.size() - 3];
  const double from_own = std::abs(logs.back() - median_of(logs.subspan(last)));
  const double from_earlier =
      std::abs(logs.back() - median_of(logs.subspan(before, last - before)));
  if (from_own > std::max(from_earlier, least_change(sigma)))
    edges.insert(edges.end() - 1, logs.size() - 1);
}

}  // namespace

std::vector<std::size_t> change_points(const std::vector<double>& values) {
  if (values.size() < kFewestValues) return {};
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
    if (most - least < std::log(kLeastFactor)) {
      ++at;
    } else {
      edges.insert(edges.begin() + static_cast<std::ptrdiff_t>(at) + 1,
                   edges[at] + best_split(part));
    }
  }
  const double sigma = step_sigma(logs);
  join_weak_edges(smooth, logs, sigma, edges);
  add_recovery(logs, sigma, edges);
  return {edges.begin() + 1, edges.end() - 1};
}

}  // namespace nbodymark
