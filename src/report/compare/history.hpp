#pragma once

#include <optional>
#include <span>
#include <vector>

#include "src/report/compare/neighbours.hpp"

namespace nbodymark {

struct HistoryFinding {
  Interval shifts;
  double borne_out_shift;
};

/// For each pair whose basis is `history`, holds the new side against the spread of the base's
/// runs. The intervals hold for all pairs at once.
std::vector<std::optional<HistoryFinding>> against_history(
    std::span<const CasePair> pairs, std::span<const Verdict> verdicts,
    std::span<const Neighbourhood> neighbourhoods);

}  // namespace nbodymark
