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

TEST_F(Orbits, SnapshotsFollowACircularBinaryOnAnyRanks) {
  write("start.txt", "m x y vx vy\n2 1 0 0 1\n2 -1 0 0 -1\n");
  const Outcome outcome =
      run(3,
          "nbodymark --backend mpi --threads 1 --input start.txt --softening 0 --gravity 2 "
          "--trials 1 --steps 1000 --every 300 --snapshots orbit.csv --save-state end.csv");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out, HasSubstr("end.csv has the bodies at t = 1, after 1000 steps."));
  EXPECT_NEAR(rows("end.csv").at(0).number("x"), std::cos(1), 1e-12);
  EXPECT_THAT(outcome.out, HasSubstr("orbit.csv has 5 snapshots, up to t = 1,"));
  EXPECT_THAT(read("orbit.csv"),
              testing::StartsWith("step,time,id,mass,x,y,z,vx,vy,vz\n0,0,1,2,1,0,0,0,1,0\n"));
  const Rows first = where(rows("orbit.csv"), "id", "1");
  EXPECT_EQ(distinct(first, "step"), (Texts{"0", "300", "600", "900", "1000"}));
  for (const Row& row : first) {
    EXPECT_NEAR(row.number("x"), std::cos(row.number("time")), 1e-12);
    EXPECT_NEAR(row.number("vy"), std::cos(row.number("time")), 1e-12);
  }
  ASSERT_EQ(rows("orbit.totals.csv").size(), 5U);
  for (const Row& row : rows("orbit.totals.csv")) {
    EXPECT_NEAR(row.number("energy"), 2 * (2 / 2.0) - 2 * (2 * 2 / 2.0), 1e-12);
    EXPECT_NEAR(row.number("lz"), 2 * 2, 1e-12);
  }
  ASSERT_TRUE(exits(run(0, "nbodymark-plot orbit.csv --output orbit.svg"), 0));
  EXPECT_THAT(read("orbit.svg"), HasSubstr("Orbits of 2 bodies"));
  EXPECT_THAT(read("orbit-conserved.svg"), HasSubstr("Energy changed by at most"));
}

TEST_F(Orbits, ARunThatOnlySavesBodiesIsOneTrialOfTheLastCase) {
  for (const std::string flag : {"--snapshots", "--save-state"}) {
    const auto saved = [&](const std::string& arguments, std::size_t trials) {
      std::filesystem::remove(path("results.csv"));
      EXPECT_TRUE(exits(run(2, fmt::format("nbodymark -N 40 --steps 7 {} {}.csv {}", flag,
                                           flag.substr(2), arguments)),
                        0));
      EXPECT_EQ(where(rows(), "backend", rows().back()["backend"]).size(), trials);
      return read(flag.substr(2) + ".csv");
    };
    const std::string once = saved("", 1);
    EXPECT_EQ(rows().size(), 1U);
    EXPECT_EQ(saved("--trials 3", 3), once);
    EXPECT_GT(rows().size(), 3U);
  }
}

TEST_F(Orbits, SnapshotsReplaceNothingElseAndHaveALimit) {
  write("orbit.totals.csv", "my own notes\n");
  const std::string driver = "nbodymark --backend cpu -N 4K ";
  EXPECT_TRUE(
      exits(run(0, driver + "--snapshots orbit.csv"), 2, "would overwrite orbit.totals.csv"));
  EXPECT_TRUE(exits(run(0, driver + "--snapshots a.csv --save-state a.csv"), 2, "would overwrite"));
  EXPECT_TRUE(
      exits(run(0, driver + "--snapshots a.csv --steps 1000 --every 1"), 2, "larger --every"));
  EXPECT_FALSE(exists("results.csv"));
}

TEST_F(Orbits, ALargeDriftOfTheEnergyIsToldWithItsRemedy) {
  write("start.txt", kFigureEight);
  const std::string driver =
      "nbodymark --backend cpu --threads 1 --input start.txt --softening 0 --trials 1 --steps 100 "
      "--dt ";
  EXPECT_THAT(run(0, driver + "0.001").out,
              testing::ContainsRegex("relative. in the worst trial.*Light bodies"));
  const std::string coarse = run(0, driver + "0.5 --max-drift 1e6").out;
  EXPECT_THAT(coarse, HasSubstr(fmt::format("ENERGY DRIFTED by {:.0f}%",
                                            100 * rows().at(1).number("energy_drift"))));
  EXPECT_THAT(coarse, HasSubstr("shorter --dt than 0.5"));
}

TEST_F(Orbits, AnEnergyErrorOverTheBoundFailsAndSavesNothing) {
  // A bound pair that passes much too close for the step.
  write("start.txt", "m x y vx vy\n1 -1 0 0 0.01\n1 1 0 0 -0.01\n");
  const std::string driver =
      "nbodymark --backend cpu --threads 1 --input start.txt --trials 1 --steps 4000 --save-state "
      "end.csv --snapshots orbit.csv";
  EXPECT_TRUE(exits(run(0, driver), 3, "over the bound of 10%"));
  EXPECT_EQ(rows().at(0)["status"], "wrong");
  EXPECT_FALSE(exists("end.csv") || exists("orbit.csv"));
  EXPECT_TRUE(exits(run(0, driver + " --max-drift 1e9"), 0));
  EXPECT_TRUE(exists("end.csv") && exists("orbit.csv"));
}

TEST_F(Orbits, AParabolicEncounterIsNotFailedForItsZeroEnergy) {
  evolve("m x y vx vy\n1 -1 0 0 0.7071067811865476\n1 1 0 0 -0.7071067811865476\n", 1, 10);
  EXPECT_GT(rows().at(0).number("energy_drift"), 1);
}

TEST_F(Orbits, OwnBodiesAreNotSoftenedAndGoBackwardsToo) {
  // A circular orbit of radius 0.05, whose angular speed is 0.05^-1.5.
  write("start.txt", "m x y vx vy\n1 0 0 0 0\n0 0.05 0 0 4.47213595499958\n");
  // The last count is below the warm-up's.
  for (const auto& [dt, steps] : {std::pair{1e-4, 350}, {-1e-4, 350}, {1e-4, 2}}) {
    ASSERT_TRUE(exits(run(0, fmt::format("nbodymark --backend cpu --threads 1 --input start.txt "
                                         "--trials 1 --dt {} --steps {} --save-state end.csv",
                                         dt, steps)),
                      0));
    const double angle = dt * steps * std::pow(0.05, -1.5);
    EXPECT_NEAR(rows("end.csv").at(1).number("x"), 0.05 * std::cos(angle), 1e-9);
    EXPECT_NEAR(rows("end.csv").at(1).number("y"), 0.05 * std::sin(angle), 1e-9);
  }
}

TEST_F(Orbits, EarthInAuAndKilometresASecondIsBackAfterASiderealYear) {
  write("start.csv",
        "mass [Msun],x [AU],y [AU],vx [km/s],vy [km/s]\n1,0,0,0,0\n0,1,0,0,29.784692\n");
  const std::string half_a_year =
      "nbodymark --backend mpi --threads 1 --trials 1 --dt 0.3652569day --steps 500 ";
  ASSERT_TRUE(exits(run(2, half_a_year + "--input start.csv --save-state end.csv"), 0,
                    "Msun, AU and AU/s"));
  EXPECT_NEAR(rows("end.csv").at(1).number("x [AU]"), -1, 1e-6);
  ASSERT_TRUE(
      exits(run(2, half_a_year + "--input end.csv --save-state end.csv --snapshots o.csv"), 0));
  EXPECT_NEAR(rows("end.csv").at(1).number("x [AU]"), 1, 1e-6);
  EXPECT_NEAR(rows("end.csv").at(1).number("y [AU]"), 0, 1e-6);
  ASSERT_TRUE(exits(run(0, "nbodymark-plot o.csv --output o.svg"), 0));
  EXPECT_THAT(read("o.svg"), HasSubstr("x (AU)"));
}

TEST_F(Orbits, TheForceFormIsRecordedAndLeavesOutWhatItCannotHold) {
  evolve(kFigureEight, 1, 100, "--variant symmetric-force");
  EXPECT_EQ(rows().back()["variant"], "symmetric-force");
  for (const std::string_view mass : {"0", "1e-9"}) {
    const Row probe = evolve(fmt::format("m x y vx vy\n1 0 0 0 0\n{} 1 0 0 1\n", mass), 1, 100,
                             "--precision fp32")
                          .at(1);
    EXPECT_NEAR(probe.number("x"), std::cos(1), 1e-5);
    EXPECT_EQ(rows().back()["variant"], "symmetric-accel");
    EXPECT_TRUE(exits(
        run(0,
            "nbodymark --backend cpu --input start.txt --precision fp32 --variant symmetric-force"),
        2, "use symmetric-accel"));
  }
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
