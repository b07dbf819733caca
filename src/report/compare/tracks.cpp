#include "src/report/compare/tracks.hpp"

namespace nbodymark {
namespace {

Track track_of(const CasePair& pair, double new_shift) {
  const Samples base = steady_samples(pair, *pair.base);
  const double usual = median(base.run_medians());
  Track track{{kNewSide, new_shift}};
  for (const auto& [run, value] : base.medians_by_run()) {
    if (value > 0) track[run] = shift_of(pair, value, usual);
  }
  return track;
}

}  // namespace

Tracks tracks_of(std::span<const CasePair> pairs, std::span<const Verdict> verdicts,
                 std::span<const Neighbourhood> neighbourhoods) {
  Tracks tracks;
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    if (verdicts[at].basis == Basis::history)
      tracks[at] = track_of(pairs[at], neighbourhoods[at].own_shift);
  }
  return tracks;
}

Tracks over_neighbours(const Tracks& tracks, std::span<const Neighbourhood> neighbourhoods) {
  Tracks together = tracks;
  for (auto& [at, track] : together) {
    for (auto& [run, shift] : track) {
      std::vector<double> shifts;
      for (const std::size_t member : neighbourhoods[at].members) {
        if (tracks.contains(member) && tracks.at(member).contains(run))
          shifts.push_back(tracks.at(member).at(run));
      }
      shift = shift_together(shifts);
    }
  }
  return together;
}

}  // namespace nbodymark
