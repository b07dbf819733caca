#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "src/nbody/run/trial.hpp"

// The motion of a case's bodies, for --snapshots.
namespace nbodymark {

std::string snapshot_header(const std::optional<UnitSystem>& units);
inline constexpr std::string_view kTotalsHeader = "step,time,energy,lx,ly,lz";

/// orbit.totals.csv for orbit.csv. The totals are stored because the energy depends on G and the
/// softening, which the snapshots lack.
std::filesystem::path totals_path(const std::filesystem::path& snapshots);

/// The steps between snapshots. Throws a usage error if there would be too many rows.
std::uint64_t snapshot_interval(const NbodyOptions& options, std::size_t bodies,
                                std::uint64_t steps);

/// The text of both files, on the case's first rank.
struct Snapshots {
  std::string bodies;
  std::string totals;
  std::size_t count = 0;
  std::optional<std::string> fault;  ///< why they are wrong
  std::uint64_t state_hash = 0;      ///< after further warm-up steps, to match a trial's hash
};

/// Collective over the case's ranks. Runs the case untimed, from its initial state.
Snapshots take_snapshots(const CaseContext& context, const Preparation& preparation);

}  // namespace nbodymark
