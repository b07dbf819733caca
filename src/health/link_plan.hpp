#pragma once

#include <cstddef>
#include <vector>

#include "src/health/check.hpp"

// Chooses the links to time. Unless all pairs are asked for, the number of rounds does not grow
// with the number of hosts.
namespace nbodymark {

/// Pairs that are timed at once; no end is in two.
using Round = std::vector<EndPair>;

/// The rounds to time first, of the ends in network_order. A few ends, or with `all_pairs` any
/// number, play a whole tournament. Otherwise each end meets its two neighbours, which leaves the
/// switches' uplinks idle, and then three ends in the other half, which loads them all.
std::vector<Round> first_rounds(const std::vector<int>& order, bool all_pairs);

/// Times suspect links, and the first links of suspect hosts, twice more. It also pairs each
/// suspect host with its two nearest good ones. A round has at most one pair among any 16
/// neighbours, so that none waits for an uplink. What does not fit in 48 rounds is left out.
std::vector<Round> rounds_for(const Suspects& suspects, const std::vector<int>& order);

/// Chooses at most eight rails. They are spread to reach every socket, whether the launcher maps
/// ranks to sockets in blocks or cyclically.
std::vector<std::size_t> rails_to_time(std::size_t rails);

}  // namespace nbodymark
