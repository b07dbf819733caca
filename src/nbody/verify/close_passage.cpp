#include "src/nbody/verify/close_passage.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace nbodymark {

ClosePassage find_close_passage(const Communicator& ranks, const Bodies& bodies, std::size_t first,
                                const Physics& physics) {
  const Body own_heaviest = bodies.empty() ? Body() : std::ranges::max(bodies, {}, &Body::mass);
  const Body centre = std::ranges::max(ranks.all_gather(own_heaviest), {}, &Body::mass);
  std::array<long double, 1> total_mass{};
  for (const Body& body : bodies) total_mass[0] += body.mass;
  ranks.sum(total_mass);
  if (centre.mass == 0 || centre.mass < 0.9 * total_mass[0]) return {};

  ClosePassage earliest;
  const double step = std::abs(physics.dt);
  for (std::size_t at = 0; at < bodies.size(); ++at) {
    const Vector3 place = difference(bodies[at].position, centre.position);
    const Vector3 velocity = difference(bodies[at].velocity, centre.velocity);
    const double distance = norm(place);
    if (distance == 0) continue;
    const double pull = physics.gravity * (centre.mass + bodies[at].mass);
    const double energy = dot(velocity, velocity) / 2 - pull / distance;
    const double outward = std::copysign(1, physics.dt) * dot(place, velocity) / distance;
    const double momentum_squared =
        std::max(distance * distance * (dot(velocity, velocity) - outward * outward), 0.0);
    const double eccentricity =
        std::sqrt(std::max(1 + 2 * energy * momentum_squared / (pull * pull), 0.0));
    const double closest =
        std::hypot(momentum_squared / (pull * (1 + eccentricity)), physics.softening);
    const double duration =
        closest > 0 ? closest / std::sqrt(std::max(2 * (energy + pull / closest), 0.0)) : 0;
    // Gravity only speeds up a body that is falling, and a bound one returns within its period.
    const double latest =
        std::min(outward < 0 ? distance / -outward : HUGE_VAL,
                 energy < 0 ? 2 * std::numbers::pi * pull / std::pow(-2 * energy, 1.5) : HUGE_VAL);
    if (duration < step && latest / step < earliest.by_step)
      earliest = {latest / step, first + at, duration / step};
  }
  return std::ranges::min(ranks.all_gather(earliest), {}, &ClosePassage::by_step);
}

}  // namespace nbodymark
