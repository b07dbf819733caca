#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "src/nbody/run/trial.hpp"

// The motion of a case's bodies, for --snapshots.
namespace nbodymark {

inline constexpr std::string_view kSnapshotHeader = "step,time,id,mass,x,y,z,vx,vy,vz";
inline constexpr std::string_view kTotalsHeader = "step,time,energy,lx,ly,lz";

/// Beside the snapshots: orbit.totals.csv for orbit.csv. An energy takes G and the softening, which
/// the bodies do not tell.
std::filesystem::path totals_path(const std::filesystem::path& snapshots);

/// The steps between snapshots. Throws a usage error if there would be too many rows.
std::uint64_t snapshot_interval(const NbodyOptions& options, std::size_t bodies,
                                std::uint64_t steps);

/// The text of both files, on the case's first rank.
struct Snapshots {
  std::string bodies;
  std::string totals;
  std::size_t count = 0;
  bool is_right = false;  ///< the last one's forces passed their check
};

/// Collective over the case's ranks. Runs the case untimed, from its initial state.
Snapshots take_snapshots(const CaseContext& context, const Preparation& preparation);

}  // namespace nbodymark
