#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "src/nbody/run/trial.hpp"

namespace nbodymark {

inline constexpr std::size_t kTimingRounds = 5;

struct CandidateTimes {
  /// By candidate and round: seconds for one interaction of the whole system.
  std::vector<std::vector<double>> seconds;
  std::string fault;  ///< if a candidate's forces are wrong; nothing was timed then
};

/// Collective over the case's ranks, which all get the same result. It checks the forces of each
/// candidate, and times whole steps of them in turn. Where that would take more than a tenth of
/// the case's trials, it takes fewer bodies.
CandidateTimes time_candidates(const CaseContext& context, const std::vector<std::string>& names);

}  // namespace nbodymark
