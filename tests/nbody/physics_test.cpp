#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

// Chenciner and Montgomery (2000).
constexpr const char* kFigureEight =
    "m x y vx vy\n"
    "1 0.97000436 -0.24308753 0.466203685 0.43236573\n"
    "1 -0.97000436 0.24308753 0.466203685 0.43236573\n"
    "1 0 0 -0.93240737 -0.86473146\n";
constexpr double kFigureEightPeriod = 6.32591398;

class Orbits : public Scratch {
 protected:
  Rows evolve(const std::string& bodies, double time, int steps,
              const std::string& arguments = "") {
    write("start.txt", bodies);
    EXPECT_TRUE(exits(
        run(0, fmt::format(
                   "nbodymark --backend cpu --threads 1 --input start.txt --softening 0 --trials 1 "
                   "--warmup 0 --steps {} --dt {} --save-state end.csv {}",
                   steps, time / steps, arguments)),
        0));
    return rows("end.csv");
  }

  /// How far a circular binary ends from where it should be after one radian.
  double binary_error(const std::string& integrator, int steps) {
    const Row body =
        evolve("m x y vx vy\n4 1 0 0 1\n4 -1 0 0 -1\n", 1, steps, "--integrator " + integrator)
            .at(0);
    return std::hypot(body.number("x") - std::cos(1), body.number("y") - std::sin(1));
  }
};

TEST_F(Orbits, TheFigureEightCloses) {
  const Rows end = evolve(kFigureEight, kFigureEightPeriod, 4000);
  const std::array<std::array<double, 2>, 3> start{
      {{0.97000436, -0.24308753}, {-0.97000436, 0.24308753}, {0, 0}}};
  double energy = 0;
  double gap = 0;
  for (int i = 0; i < 3; ++i) {
    const Row& body = end.at(i);
    const Row& next = end.at((i + 1) % 3);
    gap = std::max(gap, std::hypot(body.number("x") - start[i][0], body.number("y") - start[i][1]));
    energy +=
        std::pow(std::hypot(body.number("vx"), body.number("vy")), 2) / 2 -
        1 / std::hypot(body.number("x") - next.number("x"), body.number("y") - next.number("y"));
  }
  EXPECT_NEAR(gap, 4.1e-8, 0.05e-8);
  EXPECT_NEAR(energy, -1.2871419918, 1e-10);
}

TEST_F(Orbits, TheIntegratorsHaveOrdersFourAndTwo) {
  EXPECT_NEAR(std::log2(binary_error("rk4", 50) / binary_error("rk4", 100)), 4, 0.05);
  EXPECT_NEAR(std::log2(binary_error("leapfrog", 50) / binary_error("leapfrog", 100)), 2, 0.05);
}

TEST_F(Orbits, TheChecksumOfABinaryIsItsPotentialEnergy) {
  evolve("m x y vx vy\n4 1 0 0 1\n4 -1 0 0 -1\n", 1, 1000);
  EXPECT_NEAR(rows().at(0).number("checksum"), -4.0 * 4 / 2, 1e-12);
}

TEST_F(Orbits, SiUnitsAreRightInFp32) {
  constexpr double kGravity = 6.674e-11;
  constexpr double kSunKg = 1.989e30;
  constexpr double kOrbitMetres = 1.496e11;
  const double speed = std::sqrt(kGravity * kSunKg / kOrbitMetres);
  const Row earth =
      evolve(
          fmt::format("m x y vx vy\n{} 0 0 0 0\n5.972e24 {} 0 0 {}\n", kSunKg, kOrbitMetres, speed),
          std::numbers::pi / 2 * kOrbitMetres / speed, 100, "--gravity 6.674e-11 --precision fp32")
          .at(1);
  EXPECT_NEAR(earth.number("x") / kOrbitMetres, 0, 2e-5);
  EXPECT_NEAR(earth.number("y") / kOrbitMetres, 1, 2e-5);
}

using ExternalNbabel = SharedData;

TEST_F(ExternalNbabel, EnergyErrorsMatchThePublishedOnes) {
  for (const char* name : {"bodies/nbabel_input16", "bodies/nbabel_input128"}) {
    EXPECT_TRUE(exits(run(2,
                          "nbodymark --backend cpu,mpi --threads 1 --integrator leapfrog "
                          "--softening 0 --warmup 0 "
                          "--steps 1000 --trials 1 --input " +
                              data(name)),
                      0, "NBabel"));
  }
  ASSERT_EQ(rows().size(), 4U);
  for (const Row& row : where(rows(), "N", "16"))
    EXPECT_NEAR(row.number("energy_drift"), 0.0082104, 5e-8);
  for (const Row& row : where(rows(), "N", "128"))
    EXPECT_NEAR(row.number("energy_drift"), 1.72732e-06, 5e-12);
}

}  // namespace
}  // namespace nbodymark::test
