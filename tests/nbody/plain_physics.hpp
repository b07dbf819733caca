#pragma once

#include <vector>

#include "nbodymark/nbody/body.hpp"

// Textbook loops that the kernels are held against.
namespace nbodymark::test {

struct PlainForces {
  std::vector<Vector3> accelerations;
  std::vector<double> magnitudes;  ///< Σ‖pull‖ on each body
  double potential = 0;
};

inline PlainForces plain_forces(const Bodies& bodies, long double softening_squared) {
  PlainForces forces;
  long double potential = 0;
  for (const Body& body : bodies) {
    std::array<long double, 3> sum{};
    long double magnitudes = 0;
    for (const Body& other : bodies) {
      if (&other == &body) continue;
      std::array<long double, 3> d{};
      for (int k = 0; k < 3; ++k)
        d[k] = static_cast<long double>(other.position[k]) - body.position[k];
      const long double s2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening_squared;
      const long double s = std::sqrt(s2);
      for (int k = 0; k < 3; ++k) sum[k] += other.mass * d[k] / (s2 * s);
      magnitudes += other.mass / s2;
      potential -= body.mass * (other.mass / s) / 2;
    }
    forces.accelerations.push_back(
        {static_cast<double>(sum[0]), static_cast<double>(sum[1]), static_cast<double>(sum[2])});
    forces.magnitudes.push_back(static_cast<double>(magnitudes));
  }
  forces.potential = static_cast<double>(potential);
  return forces;
}

/// The exact kernel's definition, one operation at a time.
template <class Real>
std::vector<Vector3> exact_forces(const Bodies& bodies, double softening_squared) {
  std::vector<Vector3> accelerations;
  for (const Body& body : bodies) {
    std::array<Real, 3> sum{};
    for (const Body& other : bodies) {
      if (&other == &body) continue;
      std::array<Real, 3> d{};
      auto s2 = static_cast<Real>(softening_squared);
      for (int k = 0; k < 3; ++k) {
        d[k] = static_cast<Real>(other.position[k]) - static_cast<Real>(body.position[k]);
        s2 = std::fma(d[k], d[k], s2);
      }
      const Real pull = static_cast<Real>(other.mass) / (s2 * std::sqrt(s2));
      for (int k = 0; k < 3; ++k) sum[k] = std::fma(pull, d[k], sum[k]);
    }
    accelerations.push_back({sum[0], sum[1], sum[2]});
  }
  return accelerations;
}

}  // namespace nbodymark::test
