#pragma once

#include "src/sweep/timing/series.hpp"
#include "src/tune/multiplexer.hpp"

namespace nbodymark {

inline constexpr std::size_t kSplits = 12;  // into 2 to 4096 pieces

/// Collective. The replacements of the series' operation, and then its splits.
std::vector<Candidate> replacements_as_candidates(const Series& series, const Communicator& team);

}  // namespace nbodymark
