#pragma once

#include <map>
#include <span>

#include "src/report/compare/neighbours.hpp"

namespace nbodymark {

inline constexpr int kNewSide = -1;

/// Shifts from the base's median: of each run of the base, and of the new side.
using Track = std::map<int, double>;
using Tracks = std::map<std::size_t, Track>;  // by pair

/// Of the pairs whose basis is `history`.
Tracks tracks_of(std::span<const CasePair> pairs, std::span<const Verdict> verdicts,
                 std::span<const Neighbourhood> neighbourhoods);

/// Each shift as the neighbouring sizes give it together.
Tracks over_neighbours(const Tracks& tracks, std::span<const Neighbourhood> neighbourhoods);

}  // namespace nbodymark
