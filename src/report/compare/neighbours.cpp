#include "src/report/compare/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace nbodymark {
namespace {

constexpr std::size_t kWidth = 5;
/// Interruptions raise the means of five sizes by amounts that differ more than this.
constexpr double kEvenWithin = 0.1;

double shift_between(const CasePair& pair, const Samples& base, const Samples& other) {
  return shift_of(pair, median(other.run_medians()), median(base.run_medians()));
}

}  // namespace

double shift_of(const CasePair& pair, double value, double reference) {
  return std::log(pair.higher_is_better ? value / reference : reference / value);
}

Samples steady_samples(const CasePair& pair, const ResultCase& item) {
  return item.of(pair.median_calls != nullptr ? *pair.median_calls : *item.column);
}

double shift_together(std::vector<double> shifts) {
  std::ranges::sort(shifts);
  const std::ptrdiff_t dropped = shifts.size() > 2 ? 1 : 0;
  return std::accumulate(shifts.begin() + dropped, shifts.end() - dropped, 0.0) /
         static_cast<double>(std::ssize(shifts) - 2 * dropped);
}

std::vector<Neighbourhood> neighbourhoods_of(std::span<const CasePair> pairs) {
  std::vector<Neighbourhood> all;
  std::vector<double> in_mean_alone;
  std::map<std::size_t, std::vector<std::size_t>> series;
  for (const CasePair& pair : pairs) {
    const double shift =
        shift_between(pair, steady_samples(pair, *pair.base), steady_samples(pair, *pair.other));
    in_mean_alone.push_back(shift_between(pair, *pair.base, *pair.other) - shift);
    if (pair.size > 0) series[pair.series].push_back(all.size());
    all.push_back({{all.size()}, shift, shift});
  }
  for (auto& [number, members] : series) {
    if (members.size() < kWidth) continue;
    std::ranges::sort(members, {}, [&](std::size_t at) { return pairs[at].size; });
    for (std::size_t at = 0; at < members.size(); ++at) {
      const std::size_t centre = std::clamp(at, kWidth / 2, members.size() - 1 - kWidth / 2);
      const auto nearest = std::span(members).subspan(centre - kWidth / 2, kWidth);
      std::vector<double> shifts;
      std::vector<double> further;
      for (const std::size_t member : nearest) {
        shifts.push_back(all[member].own_shift);
        further.push_back(in_mean_alone[member]);
      }
      const auto [least, most] = std::ranges::minmax(further);
      Neighbourhood& own = all[members[at]];
      own.members.assign(nearest.begin(), nearest.end());
      own.shift = shift_together(shifts) + (most - least < kEvenWithin ? median(further) : 0);
    }
  }
  return all;
}

}  // namespace nbodymark
