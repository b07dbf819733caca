#include "src/nbody/input/plummer.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace nbodymark::test {
namespace {

TEST(Plummer, IsInHenonUnitsAndVirialEquilibrium) {
  const Bodies bodies = plummer_bodies(1, 8191, 0, 8191);
  double mass = 0;
  double kinetic = 0;
  double potential = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    mass += bodies[i].mass;
    kinetic += bodies[i].mass * dot(bodies[i].velocity, bodies[i].velocity) / 2;
    for (std::size_t j = 0; j < i; ++j) {
      potential -= bodies[i].mass * bodies[j].mass /
                   norm(difference(bodies[i].position, bodies[j].position));
    }
  }
  // The sampling error is about 1/√N, or 1%.
  EXPECT_NEAR(mass, 1, 1e-12);
  EXPECT_NEAR(kinetic + potential, -0.25, 0.01);
  EXPECT_NEAR(-kinetic / potential, 0.5, 0.015);
}

TEST(Plummer, ABodyDependsOnlyOnSeedAndIndex) {
  const Bodies whole = plummer_bodies(1, 100, 0, 100);
  EXPECT_EQ(plummer_bodies(1, 100, 37, 100), Bodies(whole.begin() + 37, whole.end()));
  EXPECT_NE(plummer_bodies(2, 100, 0, 100), whole);
  EXPECT_EQ(std::ranges::adjacent_find(whole, {}, &Body::mass), whole.end());
}

}  // namespace
}  // namespace nbodymark::test
