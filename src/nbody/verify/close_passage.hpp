#pragma once

#include <cmath>
#include <cstddef>

#include "nbodymark/comm/communicator.hpp"
#include "src/nbody/engine/simulation.hpp"

namespace nbodymark {

/// A body's passage by a central mass that takes less than one step. The integration then throws
/// the body out of its orbit, and if it is light, the energy does not show that.
struct ClosePassage {
  double by_step = HUGE_VAL;  ///< it has happened by then; infinite if there is none
  std::size_t body = 0;
  double duration_in_steps = 0;
};

/// Collective. Predicts the earliest close passage from Kepler orbits about a body that holds 90%
/// of the mass. `first` is the index of this rank's first body.
ClosePassage find_close_passage(const Communicator& ranks, const Bodies& bodies, std::size_t first,
                                const Physics& physics);

}  // namespace nbodymark
