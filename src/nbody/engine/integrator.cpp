#include "nbodymark/nbody/integrator.hpp"

namespace nbodymark {
namespace {

/// The classical Runge-Kutta method.
Scheme rk4(const StateBlocks& state, const Physics& physics) {
  std::byte* const x = state.positions;
  std::byte* const v = state.velocities;
  std::byte* const a = state.accelerations;
  const auto [odd_x, even_x] = state.trial_positions;
  std::byte* const trial_v = state.work[0];
  std::byte* const sum_v = state.work[1];
  std::byte* const sum_a = state.work[2];
  const double h = physics.dt;
  const double gh = physics.gravity * h;
  const Update clear{.out = a};
  const auto inner_stage = [&](double fraction, std::byte* trial_x) {
    return Stage{{{trial_x, x, fraction * h, trial_v},
                  {sum_v, sum_v, 2, trial_v},
                  {sum_a, sum_a, 2, a},
                  {trial_v, v, fraction * gh, a},
                  clear},
                 trial_x};
  };
  return {
      .step = {
          {{}, x},
          {{{odd_x, x, h / 2, v}, {sum_v, v}, {sum_a, a}, {trial_v, v, gh / 2, a}, clear}, odd_x},
          inner_stage(0.5, even_x),
          inner_stage(1, odd_x),
          {{{sum_v, sum_v, 1, trial_v},
            {sum_a, sum_a, 1, a},
            {x, x, h / 6, sum_v},
            {v, v, gh / 6, sum_a},
            clear}},
      }};
}

/// Kick, drift, kick. The closing kick's forces also open the next step.
Scheme leapfrog(const StateBlocks& state, const Physics& physics) {
  std::byte* const x = state.positions;
  std::byte* const v = state.velocities;
  const Update kick{v, v, physics.gravity * physics.dt / 2, state.accelerations};
  const Update drift{x, x, physics.dt, v};
  const Update clear{.out = state.accelerations};
  return {.start = {{{}, x}},
          .step = {{{kick, drift, clear}, x}, {{kick}}},
          .leaves_accelerations = true};
}

constexpr std::array kIntegrators{Integrator{"rk4", 4, rk4}, Integrator{"leapfrog", 1, leapfrog}};

}  // namespace

std::span<const Integrator> integrators() { return kIntegrators; }

}  // namespace nbodymark
