#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/schema/collective_row.hpp"
#include "nbodymark/session/session.hpp"
#include "nbodymark/sweep/endpoints.hpp"
#include "src/sweep/backends/backend.hpp"
#include "src/sweep/timing/measurement.hpp"

namespace nbodymark {

/// One line of the plan: a series at one size.
struct PairCase {
  const Series* series;
  Size size;
};

/// Two of the job's ranks. Where only one sends, it is the first.
using Rail = std::array<int, 2>;

inline Rail rail_of(const Endpoints& ends, const EndPair& pair, std::size_t local) {
  return {ends.ranks[pair.first][local], ends.ranks[pair.second][local]};
}

/// One case on a rail.
struct RailResult {
  CallTimes times;
  std::optional<std::uint64_t> wrong;  ///< elements received
};

/// Collective. Times each case on all the rails at once; no rank is in two. After each case, the
/// root's `record` gets its number and what every rank found.
void time_round(Session& session, SweepBackendKind& kind, const std::vector<Rail>& rails,
                const std::vector<PairCase>& cases,
                const std::function<void(std::size_t, const std::vector<RailResult>&)>& record);

/// Combines the results of the rail's two ranks, and reports wrong data.
RailResult result_of(Session& session, const PairCase& timed, const Rail& rail,
                     const std::vector<RailResult>& by_rank);

/// The CSV row of one pair.
CollectiveRow pair_row(const std::string& transport, const PairCase& timed, const Endpoints& ends,
                       const EndPair& pair, const RailResult& result, std::uint64_t trial);

}  // namespace nbodymark
