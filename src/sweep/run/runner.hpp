#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "src/sweep/run/recorder.hpp"

namespace nbodymark {

/// Runs a plan's series on their processes, while the others sleep. Every call is collective.
class Runner {
 public:
  Runner(Session& session, SweepBackendKind& kind, const RunDescription& run,
         std::unique_ptr<Table> table);

  /// Each of the cycles through a series' sizes is a trial.
  void run(const std::vector<Series>& plan, std::uint64_t first_trial, std::uint64_t cycles);

 private:
  struct Members {
    bool is_split = false;
    std::optional<Communicator> all;
    std::optional<Communicator> group;
    std::unique_ptr<SweepBackend> backend;
  };

  void run_series(const Series& series, std::uint64_t first_trial, std::uint64_t cycles);

  Watchdog& watchdog_;
  SweepBackendKind& kind_;
  const RunDescription& run_;
  Communicator ordered_;                            ///< all ranks, in the arrangement's order
  std::optional<Recorder> recorder_;                ///< on the root
  std::map<std::pair<int, int>, Members> members_;  ///< by the groups' size and number
};

}  // namespace nbodymark
