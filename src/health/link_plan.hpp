#pragma once

#include <cstddef>
#include <vector>

#include "src/health/check.hpp"

// Chooses the links to time. Unless all pairs are asked for, the number of rounds does not grow
// with the number of hosts.
namespace nbodymark {

/// Pairs that are timed at once; no end is in two.
using Round = std::vector<EndPair>;

/// The tournament rounds to time first: four that are far apart, or all if there are no more.
std::vector<int> first_rounds(int ends);

/// Times suspect links, and the first links of suspect hosts, twice more. It also pairs each of
/// their endpoints with two good hosts. What does not fit in twelve rounds is left out.
std::vector<Round> rounds_for(const Suspects& suspects, int ends);

/// Chooses at most eight rails. They are spread to reach every socket, whether the launcher maps
/// ranks to sockets in blocks or cyclically.
std::vector<std::size_t> rails_to_time(std::size_t rails);

}  // namespace nbodymark
