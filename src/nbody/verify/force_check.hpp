#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "nbodymark/comm/communicator.hpp"
#include "src/nbody/engine/partition.hpp"
#include "src/nbody/engine/simulation.hpp"

namespace nbodymark {

struct ForceCheck {
  /// A sampled body whose acceleration is further off than rounding can explain.
  struct Miss {
    std::size_t body;
    int rank;
    double error;  ///< relative to the sum of the pulls' magnitudes, as is the tolerance
    double tolerance;
  };

  double error = 0;               ///< ‖a − a_ref‖/‖a_ref‖ over the sample
  double relative_tolerance = 0;  ///< for any body, as far as the sample tells
  std::optional<Miss> worst_miss;
  std::size_t misses = 0;
  std::size_t sampled = 0;
};

/// Ascending indices of bodies: every rank's first and last, some on either side of vector and
/// tile edges, and some at random. `draw` picks which.
std::vector<std::size_t> force_sample(const Partition& partition, std::uint64_t draw);

/// Collective. Compares the sample with plain sums in long double, which share no code with the
/// kernels or the exchanges.
ForceCheck check_forces(const Communicator& ranks, const Partition& partition,
                        const Snapshot& state, const Physics& physics, std::uint64_t draw);

}  // namespace nbodymark
