#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>

#include "nbodymark/nbody/options.hpp"
#include "nbodymark/nbody/precision.hpp"
#include "src/nbody/engine/simulation.hpp"
#include "src/nbody/input/plummer.hpp"
#include "tests/nbody/plain_physics.hpp"

namespace nbodymark::test {

using MakeDevice = std::function<std::unique_ptr<Device>(const ForceLaw&)>;

inline Bodies rounded_sphere(std::size_t count, Precision precision) {
  Bodies bodies = plummer_bodies(count, count, 0, count);
  bodies[0].position = {};  // where the padding lies
  for (Body& body : bodies) {
    body.mass = rounded_to(precision, body.mass);
    for (double& component : body.position) component = rounded_to(precision, component);
  }
  return bodies;
}

/// Holds every body's force from every kernel, and the potential, against the plain loops.
inline void check_device(const MakeDevice& make, std::size_t count, Precision precision,
                         double softening) {
  const Bodies bodies = rounded_sphere(count, precision);
  const double squared = softening * softening;
  const PlainForces plain = plain_forces(bodies, squared);
  for (const auto& [kernel, name] : kKernels) {
    SCOPED_TRACE(fmt::format("{} {} N={} softening {}", name, row_of(kPrecisions, precision).name,
                             count, softening));
    const auto device = make({precision, kernel, squared});
    Simulation simulation({*device, nullptr, {count, 1, precision}, 0, kernel}, ExchangeKind::none,
                          integrators().front(), {}, bodies);
    const std::vector<Vector3> found = simulation.snapshot().accelerations;
    const double roundoffs = 24 + std::sqrt(static_cast<double>(count));
    for (std::size_t i = 0; i < count; ++i) {
      ASSERT_LE(norm(difference(found[i], plain.accelerations[i])),
                roundoffs * unit_roundoff(precision) * plain.magnitudes[i])
          << "body " << i;
    }
    EXPECT_TRUE(simulation.snapshot().accelerations == found) << "not repeatable";
    EXPECT_NEAR(simulation.pair_sums().potential / plain.potential, 1, 1e-13);
    if (kernel == ForceKernel::exact) {
      EXPECT_TRUE(found == (precision == Precision::fp64 ? exact_forces<double>(bodies, squared)
                                                         : exact_forces<float>(bodies, squared)));
    }
  }
}

}  // namespace nbodymark::test
