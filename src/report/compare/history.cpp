#include "src/report/compare/history.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "nbodymark/stats/student.hpp"
#include "src/report/compare/tracks.hpp"

namespace nbodymark {
namespace {

/// Logs print few digits, so that a history may have no spread at all.
constexpr double kLeastSpread = 0.005;

/// The median of the sorted values without one that equals `own`.
double median_of_others(const std::vector<double>& sorted, double own) {
  const auto at = [&](std::size_t rank) { return sorted[sorted[rank] < own ? rank : rank + 1]; };
  return (at((sorted.size() - 2) / 2) + at((sorted.size() - 1) / 2)) / 2;
}

/// A machine's good and bad days move all operations alike, and hide what happened to one. This
/// takes away what the others did at that size in that run.
Tracks beside_other_series(std::span<const CasePair> pairs, const Tracks& tracks) {
  std::map<std::tuple<std::size_t, double, int>, std::vector<double>> shifts;
  for (const auto& [at, track] : tracks) {
    for (const auto& [run, shift] : track)
      shifts[{pairs[at].family, pairs[at].size, run}].push_back(shift);
  }
  for (auto& [where, values] : shifts) std::ranges::sort(values);
  Tracks rest = tracks;
  for (auto& [at, track] : rest) {
    for (auto& [run, shift] : track) {
      const std::vector<double>& all = shifts.at({pairs[at].family, pairs[at].size, run});
      if (all.size() > 1) shift -= median_of_others(all, shift);
    }
  }
  return rest;
}

/// One way to look at the pairs: the new side's shift, and a standard deviation of the base's.
struct View {
  explicit View(const Tracks& tracks) {
    std::vector<double> all;
    for (const auto& [at, track] : tracks) {
      std::vector<double> base;
      for (const auto& [run, shift] : track) {
        if (run != kNewSide) base.push_back(shift);
      }
      shifts[at] = track.at(kNewSide) - median(base);
      all.push_back(spreads[at] = robust_sigma(base));
    }
    // Among many cases, some have had a quiet history by luck.
    const double low_spread = std::max(percentile(all, 25), kLeastSpread);
    for (auto& [at, spread] : spreads) spread = std::hypot(spread, low_spread);
  }

  std::map<std::size_t, double> shifts;
  std::map<std::size_t, double> spreads;
};

}  // namespace

std::vector<std::optional<HistoryFinding>> against_history(
    std::span<const CasePair> pairs, std::span<const Verdict> verdicts,
    std::span<const Neighbourhood> neighbourhoods) {
  std::vector<std::optional<HistoryFinding>> findings(pairs.size());
  const Tracks tracks = tracks_of(pairs, verdicts, neighbourhoods);
  if (tracks.empty()) return findings;
  const View alone(tracks);
  const Tracks pooled = over_neighbours(tracks, neighbourhoods);
  const View together(pooled);
  const View beside(over_neighbours(beside_other_series(pairs, tracks), neighbourhoods));

  std::map<std::size_t, double> quantiles;  // by the base's runs
  for (const auto& [at, track] : tracks) {
    const CasePair& pair = pairs[at];
    const std::size_t runs = track.size() - 1;
    if (!quantiles.contains(runs))
      quantiles[runs] = student_quantile(kLevel / static_cast<double>(pairs.size()), runs - 1);
    const double reach =
        quantiles[runs] * std::sqrt(1 / static_cast<double>(runs) +
                                    1 / static_cast<double>(pair.other->run_medians().size()));
    const Neighbourhood& near = neighbourhoods[at];
    const double in_mean_alone = near.shift - pooled.at(at).at(kNewSide);
    const double own = std::log(verdicts[at].speedup);
    const auto finding = [&](double centre, double half_width, double borne_out) {
      // A size takes part in its neighbours' change only if it has moved half as far itself.
      const double half = own * borne_out > borne_out * borne_out / 2 ? 0 : std::abs(borne_out) / 2;
      return HistoryFinding{{std::min({centre - half_width, own - half, borne_out}),
                             std::max({centre + half_width, own + half, borne_out})},
                            borne_out};
    };
    std::vector<HistoryFinding> views;
    for (const View* view : {&together, &beside}) {
      views.push_back(
          finding(view->shifts.at(at) + in_mean_alone, reach * view->spreads.at(at), near.shift));
    }
    // Where it is the others that have moved, this one has not.
    Interval& relative = views.back().shifts;
    relative = {std::min(relative.low, near.shift - kSameWithin),
                std::max(relative.high, near.shift + kSameWithin)};
    // One mean call proves no cliff: a single interruption can make it ten times as long.
    if (pair.median_calls != nullptr || pair.other->count > 2) {
      views.push_back(finding(alone.shifts.at(at), reach * alone.spreads.at(at) + cliff_shift(pair),
                              near.own_shift));
    }
    // The first of those that bear out the most, if any decides.
    findings[at] = *std::ranges::max_element(views, {}, [](const HistoryFinding& view) {
      return view.shifts.low > 0 || view.shifts.high < 0 ? std::abs(view.borne_out_shift) : 0;
    });
  }
  return findings;
}

}  // namespace nbodymark
