#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "src/nbody/run/case_run.hpp"

// The motion of a case's bodies, for --snapshots and --save-state.
namespace nbodymark {

std::string snapshot_header(const std::optional<UnitSystem>& units);
inline constexpr std::string_view kTotalsHeader = "step,time,energy,lx,ly,lz";

/// orbit.totals.csv for orbit.csv. The totals are stored because the energy depends on G and the
/// softening, which the snapshots lack.
std::filesystem::path totals_path(const std::filesystem::path& snapshots);

/// The steps between snapshots. Throws a usage error if there would be too many rows.
std::uint64_t snapshot_interval(const NbodyOptions& options, std::size_t bodies,
                                std::uint64_t steps);

/// What a trial keeps, on the case's first rank and in the user's units.
struct KeptRun {
  Bodies last_bodies;  ///< after the trial's number of steps, warm-up included
  std::string snapshots;
  std::string totals;
  std::size_t snapshot_count = 0;
  std::optional<std::string> fault;  ///< why the snapshots are wrong
};

/// Copies states on the device while a trial runs, and does all else with them after it.
class StateKeeper {
 public:
  /// The run is at its initial state.
  StateKeeper(const CaseContext& context, const Preparation& preparation, CaseRun& run);

  void count_step() {
    if (++steps_taken_ == step_of(copies_)) run_.simulation.keep_copy(copies_++);
  }
  /// Collective. The run cannot go on afterwards.
  KeptRun collect();

 private:
  [[nodiscard]] std::uint64_t step_of(std::size_t copy) const {
    return std::min(copy * interval_, preparation_.steps);
  }

  const CaseContext& context_;
  const Preparation& preparation_;
  CaseRun& run_;
  std::uint64_t interval_;
  std::uint64_t steps_taken_ = 0;
  std::size_t copies_ = 0;
};

}  // namespace nbodymark
