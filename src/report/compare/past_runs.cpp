#include "src/report/compare/past_runs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nbodymark {
namespace {

/// As a shift. Launches in one state differ by less.
constexpr double kAlikeWithin = 0.1;
/// Of fewer, a regression in one would choose the runs.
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

std::set<int> nearest_runs(const std::map<int, GapsBySeries>& runs) {
  std::map<int, double> distances;
  double least = INFINITY;
  for (const auto& [run, gaps] : runs) {
    if (gaps.size() >= kFewestSeries) least = std::min(least, distances[run] = distance_of(gaps));
  }
  std::set<int> nearest;
  for (const auto& [run, distance] : distances) {
    if (distance <= least + kAlikeWithin) nearest.insert(run);
  }
  return nearest;
}

}  // namespace

PastRuns::PastRuns(std::span<const CasePair> pairs, std::span<const Verdict> verdicts)
    : pairs_(pairs),
      neighbourhoods_(neighbourhoods_of(pairs)),
      alone_(tracks_of(pairs, verdicts, neighbourhoods_)),
      pooled_(over_neighbours(alone_, neighbourhoods_)) {
  std::map<std::size_t, std::map<int, GapsBySeries>> gaps;  // by family and run
  for (const auto& [at, track] : pooled_) {
    for (const auto& [run, shift] : track) {
      if (run != kNewSide)
        gaps[pairs[at].family][run][pairs[at].series].push_back(shift - track.at(kNewSide));
    }
  }
  for (const auto& [number, runs] : gaps) {
    Family& family = families_[number];
    family.like_runs = nearest_runs(runs);
    for (const auto& [run, own] : runs) family.leads[run] = lead_of(own);
  }
}

Rows PastRuns::like_rows(std::size_t at) const {
  if (!pooled_.contains(at)) return {};
  const std::set<int>& runs = families_.at(pairs_[at].family).like_runs;
  const ResultCase& base = *pairs_[at].base;
  Rows rows;
  std::ranges::copy_if(base.rows, std::back_inserter(rows), [&](RowIndex row) {
    return runs.contains(static_cast<int>(base.runs->code(row)) - 1);
  });
  const std::vector<double> medians = Samples{base.column, base.runs, rows}.run_medians();
  const bool is_enough = medians.size() >= kShortestHistory && std::ranges::min(medians) > 0;
  return is_enough && rows.size() < base.rows.size() ? rows : Rows();
}

void PastRuns::allow_for_precedents(std::size_t at, Verdict& verdict) const {
  if (!pooled_.contains(at) || !verdict.interval) return;
  Interval& interval = *verdict.interval;
  const double direction = interval.low > 1 ? 1 : -1;
  const std::map<int, double>& leads = families_.at(pairs_[at].family).leads;
  // How far the new side's shift goes beyond those of all the runs that count.
  const auto beyond = [&](const Track& track, double shift) {
    double least = INFINITY;
    for (const auto& [run, past] : track) {
      if (run != kNewSide && direction * leads.at(run) <= kAlikeWithin)
        least = std::min(least, direction * (shift - past));
    }
    return least;
  };
  const Neighbourhood& near = neighbourhoods_[at];
  // On a steady machine, a small change has no precedent in runs that did not move.
  const double margin = std::min(kAlikeWithin, std::abs(std::log(verdict.borne_out)) / 2);
  if (beyond(pooled_.at(at), near.shift) > margin ||
      beyond(alone_.at(at), near.own_shift) > cliff_shift(pairs_[at]))
    return;
  interval = {std::min(interval.low, 1.0), std::max(interval.high, 1.0)};
}

}  // namespace nbodymark
