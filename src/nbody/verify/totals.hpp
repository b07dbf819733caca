#pragma once

#include <cstddef>
#include <cstdint>

#include "nbodymark/comm/communicator.hpp"
#include "src/nbody/engine/simulation.hpp"

// Sums over the whole system. Each is collective, and every rank gets the result.
namespace nbodymark {

/// Σ mᵢ (xᵢ − x_com)·aᵢ, with what rounding can do to it.
struct Virial {
  double value = 0;
  double scale = 0;           ///< Σ mᵢ ‖xᵢ − x_com‖ ‖aᵢ‖, for errors in the accelerations
  double position_scale = 0;  ///< Σ mᵢ ‖xᵢ‖ ‖aᵢ‖, for errors in the positions
};

Virial total_virial(const Communicator& ranks, const Snapshot& state);

struct Energy {
  double kinetic = 0;
  double potential = 0;
  double bulk_kinetic = 0;  ///< the part of `kinetic` that is the motion of the centre of mass
  double pair_virial = 0;   ///< Virial::value from the pairs, without the kernel

  [[nodiscard]] double total() const { return kinetic + potential; }
};

Energy total_energy(const Communicator& ranks, const Bodies& bodies, const PairSums& pairs,
                    double gravity);

/// The change of the energy in the frame of the centre of mass, relative to the initial energy or,
/// where that is nearly 0 as in a parabolic encounter, to a thousandth of its parts' magnitudes. It
/// is 0 if there is no energy.
double energy_error(const Energy& initial, const Energy& now);

/// Hashes the bits of all positions and velocities, independently of how they are split over ranks.
/// `first` is the index of this rank's first body.
std::uint64_t state_hash(const Communicator& ranks, const Bodies& bodies, std::size_t first);

/// The 0x keeps a spreadsheet from reading a hash as a number.
inline std::string format_hash(std::uint64_t hash) { return fmt::format("0x{:016x}", hash); }

/// The lowest rank that holds a number that is not finite, or the number of ranks.
int first_rank_not_finite(const Communicator& ranks, const Snapshot& state);

}  // namespace nbodymark
