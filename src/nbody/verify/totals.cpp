#include "src/nbody/verify/totals.hpp"

#include <algorithm>
#include <bit>

#include "nbodymark/core/hash.hpp"

namespace nbodymark {
namespace {

/// The mean position or velocity, weighted by mass.
Vector3 centre_of_mass(const Communicator& ranks, const Bodies& bodies, Vector3 Body::* member) {
  std::array<long double, 4> moments{};
  for (const Body& body : bodies) {
    for (int axis = 0; axis < 3; ++axis) {
      moments[axis] += static_cast<long double>(body.mass) * (body.*member)[axis];
    }
    moments[3] += body.mass;
  }
  ranks.sum(moments);
  Vector3 centre{};
  for (int axis = 0; axis < 3 && moments[3] > 0; ++axis) {
    centre[axis] = static_cast<double>(moments[axis] / moments[3]);
  }
  return centre;
}

}  // namespace

Virial total_virial(const Communicator& ranks, const Snapshot& state) {
  const Vector3 centre = centre_of_mass(ranks, state.bodies, &Body::position);
  std::array<long double, 3> sums{};
  for (std::size_t i = 0; i < state.bodies.size(); ++i) {
    const Body& body = state.bodies[i];
    const Vector3 offset = difference(body.position, centre);
    const double force = body.mass * norm(state.accelerations[i]);
    sums[0] += body.mass * dot(offset, state.accelerations[i]);
    sums[1] += force * norm(offset);
    sums[2] += force * norm(body.position);
  }
  ranks.sum(sums);
  return {static_cast<double>(sums[0]), static_cast<double>(sums[1]), static_cast<double>(sums[2])};
}

Energy total_energy(const Communicator& ranks, const Bodies& bodies, const PairSums& pairs,
                    double gravity) {
  const Vector3 drift = centre_of_mass(ranks, bodies, &Body::velocity);
  std::array<long double, 4> sums{0, gravity * pairs.potential, 0, gravity * pairs.virial};
  for (const Body& body : bodies) {
    sums[0] += body.mass * dot(body.velocity, body.velocity) / 2;
    sums[2] += body.mass * dot(drift, drift) / 2;
  }
  ranks.sum(sums);
  return {static_cast<double>(sums[0]), static_cast<double>(sums[1]), static_cast<double>(sums[2]),
          static_cast<double>(sums[3])};
}

double energy_error(const Energy& initial, const Energy& now) {
  const auto internal = [](const Energy& energy) { return energy.total() - energy.bulk_kinetic; };
  // The last term is for a system that has no energy but its bulk motion's, beside rounding.
  const double scale =
      std::max({std::abs(internal(initial)),
                1e-3 * (initial.kinetic - initial.bulk_kinetic + std::abs(initial.potential)),
                1e-12 * initial.bulk_kinetic});
  return scale > 0 ? std::abs(internal(now) - internal(initial)) / scale : 0;
}

std::uint64_t state_hash(const Communicator& ranks, const Bodies& bodies, std::size_t first) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    std::uint64_t hash = first + i;
    for (const Vector3& vector : {bodies[i].position, bodies[i].velocity}) {
      for (const double component : vector)
        hash = mix(hash, std::bit_cast<std::uint64_t>(component));
    }
    sum += hash;
  }
  return ranks.sum(sum);
}

int first_rank_not_finite(const Communicator& ranks, const Snapshot& state) {
  const auto finite = [](const Vector3& vector) {
    return std::ranges::all_of(vector, [](double component) { return std::isfinite(component); });
  };
  const bool sound = std::ranges::all_of(state.accelerations, finite) &&
                     std::ranges::all_of(state.bodies, finite, &Body::position) &&
                     std::ranges::all_of(state.bodies, finite, &Body::velocity);
  return ranks.first_rank_where(!sound);
}

}  // namespace nbodymark
