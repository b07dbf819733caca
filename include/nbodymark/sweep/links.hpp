#pragma once

#include <cstdint>
#include <vector>

#include "nbodymark/schema/collective_row.hpp"
#include "nbodymark/session/session.hpp"
#include "nbodymark/sweep/endpoints.hpp"

namespace nbodymark {

/// One row for latency, and one for windowed bandwidth in each direction.
inline constexpr int kRowsPerLink = 3;

/// Collective. Times and checks that rail of disjoint pairs, all at once, with data that depend on
/// the trial. The root gets the rows.
std::vector<CollectiveRow> time_links(Session& session, const Endpoints& ends,
                                      const std::vector<EndPair>& pairs, std::size_t rail,
                                      std::uint64_t trial);

}  // namespace nbodymark
