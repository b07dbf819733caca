#pragma once

#include "src/sweep/benchmarks/benchmark.hpp"

// Where data comes from, in the patterns that several families share.
namespace nbodymark::origins {

using To = const Destination&;
using From = std::optional<Origin>;

constexpr int neighbour(To to, int distance) { return (to.rank + to.ranks + distance) % to.ranks; }

constexpr From at_root(To to, Origin origin) {
  return to.rank == to.root ? From(origin) : std::nullopt;
}

constexpr From gathered(To to) { return Origin{to.block, 0}; }
constexpr From gathered_at_root(To to) { return at_root(to, {to.block, 0}); }
constexpr From scattered(To to) { return Origin{to.root, to.rank}; }
constexpr From transposed(To to) { return Origin{to.block, to.rank}; }
constexpr From reduced(To /*to*/) { return Origin{Origin::kAllRanks, 0}; }
constexpr From reduced_and_scattered(To to) { return Origin{Origin::kAllRanks, to.rank}; }

constexpr From from_partner(To to) { return Origin{neighbour(to, to.ranks / 2), to.block}; }
constexpr From from_first_half(To to) {
  return to.rank >= to.ranks / 2 ? from_partner(to) : std::nullopt;
}

/// Whether the rank of a pair begins one-sided calls, or is their target. Under a fence or
/// post-start-complete-wait, the two take turns.
constexpr bool has_turn(To to) { return to.rank == 0 || is_active(to.messaging.sync); }
constexpr bool is_turn_target(To to) { return to.rank == 1 || is_active(to.messaging.sync); }
constexpr int turns(const Messaging& messaging, int /*ranks*/) {
  return is_active(messaging.sync) ? 2 : 1;
}

}  // namespace nbodymark::origins
