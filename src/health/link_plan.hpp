#pragma once

#include <cstddef>
#include <vector>

#include "src/health/check.hpp"

// Which links are timed. But for all pairs, the number of rounds does not grow with the hosts.
namespace nbodymark {

/// Pairs that are timed at once; no end is in two.
using Round = std::vector<EndPair>;

/// The rounds of the tournament to begin with: four, far apart, or all if it has no more.
std::vector<int> first_rounds(int ends);

/// Suspect links, and the first links of suspect hosts, twice more; and their ends with two good
/// hosts each. What does not fit in twelve rounds is left out.
std::vector<Round> rounds_for(const Suspects& suspects, int ends);

/// Of the rails that hosts with that many ranks have, at most eight. They are spread so as to reach
/// every socket, whether the launcher deals ranks to sockets in blocks or in turn.
std::vector<std::size_t> rails_to_time(std::size_t rails);

}  // namespace nbodymark
