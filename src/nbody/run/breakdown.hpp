#pragma once

#include <cstdint>
#include <vector>

#include "src/nbody/engine/simulation.hpp"
#include "src/nbody/run/trial.hpp"

namespace nbodymark {

/// Splits a trial's time into computation, communication and waiting for slower ranks.
///
/// A rank computes whenever it is not in a transfer. The slowest rank waits for no other, so the
/// least time that any rank spends in transfers is communication, and the rest of the mean is
/// waiting. That is summed over short stretches of steps, because the slowest rank changes.
class Breakdown {
 public:
  Breakdown(const Simulation& simulation, std::uint64_t steps);

  /// Call it just before the timed steps, and count_step() after each.
  void start() { totals_ = {simulation_.transfer_seconds()}; }
  void count_step() {
    if (--steps_to_go_ > 0) return;
    totals_.push_back(simulation_.transfer_seconds());
    steps_to_go_ = stretch_steps_;
  }

  /// Collective. Sets the times and the slowest rank, given this rank's seconds for the trial.
  void reduce(const CaseContext& context, double seconds, Measurement& result) const;

 private:
  const Simulation& simulation_;
  std::uint64_t stretch_steps_;
  std::uint64_t steps_to_go_;
  std::vector<double> totals_;  ///< of the seconds in transfers, at the start of each stretch
};

}  // namespace nbodymark
