#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/work.hpp"
#include "nbodymark/nbody/body.hpp"

namespace nbodymark {

/// A rank's blocks on the device. All blocks of positions carry the masses.
struct StateBlocks {
  std::byte* positions;
  /// There are two, so that a GPU can write the next stage's while it still reads this stage's.
  std::array<std::byte*, 2> trial_positions;
  std::byte* velocities;
  std::byte* accelerations;  ///< zero at first; force evaluations add to it, with G = 1
  std::array<std::byte*, 3> work;
};

/// Updates, and then a force evaluation unless `forces_at` is null.
struct Stage {
  std::vector<Update> updates;
  std::byte* forces_at = nullptr;
};

/// An integrator is data, so that every backend runs the same one.
struct Scheme {
  std::vector<Stage> start;  ///< once, before the first step
  std::vector<Stage> step;
  /// Whether the start and each step leave the accelerations at the positions.
  bool leaves_accelerations = false;
};

struct Integrator {
  std::string_view name;
  int evaluations_per_step;
  Scheme (*scheme)(const StateBlocks& state, const Physics& physics);
};

/// The first one is the default.
std::span<const Integrator> integrators();

}  // namespace nbodymark
