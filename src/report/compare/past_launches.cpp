#include "src/report/compare/past_launches.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nbodymark {
namespace {

/// As a shift. Launches in one state differ by less.
constexpr double kAlikeWithin = 0.1;
/// Of fewer, a regression in one would choose the launches.
constexpr std::size_t kFewestSeries = 3;

using GapsBySeries = std::map<std::size_t, std::vector<double>>;

/// The median over the series of their mean gaps.
double distance_of(const GapsBySeries& gaps) {
  std::vector<double> means;
  for (const auto& [series, own] : gaps) {
    const auto add_size = [](double sum, double gap) { return sum + std::abs(gap); };
    means.push_back(std::accumulate(own.begin(), own.end(), 0.0, add_size) /
                    static_cast<double>(own.size()));
  }
  return median(means);
}

double lead_of(const GapsBySeries& gaps) {
  std::vector<double> all;
  for (const auto& [series, own] : gaps) all.insert(all.end(), own.begin(), own.end());
  return median(all);
}

std::set<int> nearest_launches(const std::map<int, GapsBySeries>& launches) {
  std::map<int, double> distances;
  double least = INFINITY;
  for (const auto& [launch, gaps] : launches) {
    if (gaps.size() >= kFewestSeries)
      least = std::min(least, distances[launch] = distance_of(gaps));
  }
  std::set<int> nearest;
  for (const auto& [launch, distance] : distances) {
    if (distance <= least + kAlikeWithin) nearest.insert(launch);
  }
  return nearest;
}

void keep_launches(Samples& samples, const std::set<int>& launches) {
  Samples kept{.is_in_scope = samples.is_in_scope};
  for (std::size_t at = 0; at < samples.values.size(); ++at) {
    if (!launches.contains(samples.launches[at])) continue;
    kept.values.push_back(samples.values[at]);
    kept.launches.push_back(samples.launches[at]);
  }
  samples = std::move(kept);
}

}  // namespace

PastLaunches::PastLaunches(std::span<const CasePair> pairs, std::span<const Verdict> verdicts)
    : pairs_(pairs),
      neighbourhoods_(neighbourhoods_of(pairs)),
      alone_(tracks_of(pairs, verdicts, neighbourhoods_)),
      pooled_(over_neighbours(alone_, neighbourhoods_)) {
  std::map<std::size_t, std::map<int, GapsBySeries>> gaps;  // by family and launch
  for (const auto& [at, track] : pooled_) {
    for (const auto& [launch, shift] : track) {
      if (launch != kNewSide)
        gaps[pairs[at].family][launch][pairs[at].series].push_back(shift - track.at(kNewSide));
    }
  }
  for (const auto& [number, launches] : gaps) {
    Family& family = families_[number];
    family.like_launches = nearest_launches(launches);
    for (const auto& [launch, own] : launches) family.leads[launch] = lead_of(own);
  }
}

std::optional<ResultCase> PastLaunches::like_base(std::size_t at) const {
  if (!pooled_.contains(at)) return std::nullopt;
  const std::set<int>& launches = families_.at(pairs_[at].family).like_launches;
  ResultCase base = *pairs_[at].base;
  keep_launches(base, launches);
  for (Samples& extra : base.extras) keep_launches(extra, launches);
  const std::vector<double> medians = base.launch_medians();
  if (medians.size() < kShortestHistory || base.values.size() == pairs_[at].base->values.size() ||
      std::ranges::min(medians) <= 0)
    return std::nullopt;
  return base;
}

void PastLaunches::allow_for_precedents(std::size_t at, Verdict& verdict) const {
  if (!pooled_.contains(at) || !verdict.interval) return;
  Interval& interval = *verdict.interval;
  const double direction = interval.low > 1 ? 1 : -1;
  const std::map<int, double>& leads = families_.at(pairs_[at].family).leads;
  // How far the new side's shift goes beyond those of all the launches that count.
  const auto beyond = [&](const Track& track, double shift) {
    double least = INFINITY;
    for (const auto& [launch, past] : track) {
      if (launch != kNewSide && direction * leads.at(launch) <= kAlikeWithin)
        least = std::min(least, direction * (shift - past));
    }
    return least;
  };
  const Neighbourhood& near = neighbourhoods_[at];
  // On a steady machine, a small change has no precedent in launches that did not move.
  const double margin = std::min(kAlikeWithin, std::abs(std::log(verdict.borne_out)) / 2);
  if (beyond(pooled_.at(at), near.shift) > margin ||
      beyond(alone_.at(at), near.own_shift) > cliff_shift(pairs_[at]))
    return;
  interval = {std::min(interval.low, 1.0), std::max(interval.high, 1.0)};
}

}  // namespace nbodymark
