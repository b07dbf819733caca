#include <fmt/format.h>

#include <cmath>

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

class Faults : public Scratch {
 protected:
  Outcome run_with(const std::string& fault, const std::string& arguments = "") {
    environment = "FAULT=" + fault;
    std::filesystem::remove(path("results.csv"));
    return run(
        2,
        "faulty-nbodymark --backend cpu,mpi -N 1000 --steps 1 --warmup 0 --trials 1 --threads 1 " +
            arguments);
  }
  [[nodiscard]] Texts status_of(const std::string& backend) const {
    return distinct(where(rows(), "backend", backend), "status");
  }
};

TEST_F(Faults, WithoutOneTheSameRunPasses) { EXPECT_TRUE(exits(run_with("none"), 0)); }

TEST_F(Faults, WrongForcesAreMarkedInBothPrecisions) {
  for (const char* fault : {"dropped-tile", "dropped-tail", "swapped-mass"}) {
    const Outcome outcome = run_with(fault, "--precision fp64,fp32");
    EXPECT_TRUE(exits(outcome, 3, "wrong result in trial 1 of MPI N=1000 fp32")) << fault;
    EXPECT_THAT(outcome.out, HasSubstr("2 of 4 rows are WRONG"));
    EXPECT_EQ(status_of("MPI"), Texts{"wrong"}) << fault;
    EXPECT_EQ(status_of("CPU/OpenMP"), Texts{"ok"});
  }
}

/// The planted device's peak is 1000 flops a second. An exact pair is 3 differences, 6
/// multiply-adds, a root, a product and a division: 18 flops.
TEST_F(Faults, PeakFractionIsTheKernelsFlopsOverTheDevices) {
  environment = "FAULT=one-kiloflops";
  const Outcome outcome =
      run(1, "faulty-nbodymark --backend cpu,mpi -N 64 --steps 1 --trials 1 --kernel exact");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out, HasSubstr("peak%"));
  EXPECT_GT(rows().at(0).number("peak_fraction"), 0);
  const Row slow = rows().at(1);
  EXPECT_DOUBLE_EQ(slow.number("peak_fraction"),
                   18 * slow.number("interactions_per_second") / 1000);
}

TEST_F(Faults, TheRankAndHostAreNamed) {
  const Outcome outcome = run_with("dropped-tail", "--kernel direct");
  EXPECT_TRUE(exits(outcome, 3, "of rank 1 on " + rows().at(0)["host"]));
}

TEST_F(Faults, TheVirialCoversBodiesOutsideTheSample) {
  EXPECT_TRUE(exits(run_with("dropped-tile"), 3, "the virial of all the forces is off"));
}

TEST_F(Faults, AWrongStepShowsInTheChecksum) {
  const Outcome outcome = run_with("long-step");
  EXPECT_TRUE(exits(outcome, 3, "the checksum is"));
  EXPECT_THAT(outcome.out, HasSubstr("ranks: 1 of 1 DIFFER"));
  EXPECT_TRUE(exits(run_with("long-step", "--steps 2"), 3, "the checksum is"));
}

TEST_F(Faults, LeapfrogsOwnForcesAreChecked) {
  for (const char* fault : {"dropped-tile", "dropped-tail", "swapped-mass"}) {
    EXPECT_TRUE(exits(run_with(fault, "--integrator leapfrog"), 3)) << fault;
    EXPECT_EQ(status_of("MPI"), Texts{"wrong"}) << fault;
  }
}

TEST_F(Faults, OneFlippedBitShowsInTheStateHash) {
  EXPECT_TRUE(exits(run_with("flipped-bit", "--trials 3"), 3, "an earlier trial ended in"));
  EXPECT_EQ(distinct(where(rows(), "status", "wrong"), "trial"), Texts{"2"});
  EXPECT_TRUE(
      exits(run_with("flipped-bit-always", "--kernel exact"), 3, "the exact kernel's state hash"));
}

TEST_F(Faults, AFirstTrialThatIsCorruptIsOutvoted) {
  EXPECT_TRUE(exits(run_with("flipped-bit-first", "--trials 4 --save-state end.csv"), 3,
                    "a later trial ended in"));
  EXPECT_EQ(distinct(where(rows(), "status", "wrong"), "trial"), Texts{"1"});
  EXPECT_EQ(status_of("CPU/OpenMP"), Texts{"ok"});
  EXPECT_TRUE(exists("end.csv"));

  EXPECT_TRUE(exits(run_with("flipped-bit-first", "--trials 2"), 3, "neither has a majority"));
  EXPECT_EQ(status_of("MPI"), Texts{"wrong"});
}

TEST_F(Faults, AFirstCaseThatIsWrongIsOutvoted) {
  environment = "FAULT=first-case-is-off";
  const Outcome outcome = run(
      0,
      "faulty-nbodymark --backend mpi --kernel exact --threads 1,2,3 -N 100 --steps 1 --trials 2");
  EXPECT_TRUE(exits(outcome, 3, "the checksum is"));
  EXPECT_THAT(outcome.err, HasSubstr("the exact kernel's state hash"));
  EXPECT_EQ(distinct(where(rows(), "status", "wrong"), "cpu_threads"), Texts{"1"});
  EXPECT_EQ(distinct(where(rows(), "status", "ok"), "cpu_threads"), (Texts{"2", "3"}));
}

TEST_F(Faults, ACorruptRowOfAnEarlierRunIsCorrected) {
  environment = "FAULT=flipped-bit-first";
  const std::string command = "faulty-nbodymark --backend mpi -N 100 --steps 1 --resume --trials ";
  ASSERT_TRUE(exits(run(0, command + "1"), 0));
  environment = "";
  EXPECT_TRUE(exits(run(0, command + "5"), 3, "The trials vote 4 to 1"));
  EXPECT_EQ(distinct(where(rows(), "status", "wrong"), "trial"), Texts{"1"});
  EXPECT_EQ(rows().size(), 5U);
}

TEST_F(Faults, AResumedTrialSettlesATie) {
  environment = "FAULT=flipped-bit-first";
  const std::string command = "faulty-nbodymark --backend mpi -N 100 --steps 1 --resume --trials ";
  ASSERT_TRUE(exits(run(0, command + "2"), 3));
  EXPECT_EQ(distinct(rows(), "status"), Texts{"wrong"});
  environment = "";
  EXPECT_TRUE(exits(run(0, command + "3"), 3));
  EXPECT_EQ(distinct(where(rows(), "status", "ok"), "trial"), (Texts{"2", "3"}));
}

TEST_F(Faults, EachRowIsWrittenWhenItsTrialEnds) {
  environment = "FAULT=killed-in-trial-2";
  const std::string command = "faulty-nbodymark --backend mpi -N 100 --steps 1";
  EXPECT_NE(run(0, command).exit_code, 0);
  EXPECT_EQ(rows().size(), 1U);

  std::filesystem::remove(path("results.csv"));
  environment = "FAULT=flipped-bit-first,killed-in-trial-4";
  EXPECT_NE(run(0, command).exit_code, 0);
  EXPECT_EQ(distinct(where(rows(), "status", "wrong"), "trial"), Texts{"1"});
  EXPECT_EQ(distinct(where(rows(), "status", "ok"), "trial"), (Texts{"2", "3"}));
}

TEST_F(Faults, TheSnapshotsOfAWrongTrialAreNotWritten) {
  for (const char* fault : {"dropped-tile", "flipped-bit"}) {
    EXPECT_TRUE(exits(run_with(fault, "--trials 2 --snapshots o.csv"), 3, "o.csv is not written"));
    EXPECT_FALSE(exists("o.csv"));
  }
}

TEST_F(Faults, ANonFiniteStateIsWrongAndIsNotSaved) {
  EXPECT_TRUE(exits(run_with("nan", "--save-state end.csv"), 3, "not finite"));
  EXPECT_EQ(status_of("MPI"), Texts{"wrong"});
  EXPECT_FALSE(exists("end.csv"));
}

TEST_F(Faults, AnErrorOnOneRankEndsTheJob) {
  const Outcome outcome = run_with("throw");
  EXPECT_TRUE(exits(outcome, 1, "the device fell off the bus"));
  EXPECT_THAT(outcome.err, HasSubstr("rank 1 on "));
}

/// Legitimate systems, on which no check may fire.
class Oddities : public Scratch {
 protected:
  void expect_ok(int count, const std::function<std::string(int)>& row,
                 const std::string& arguments) {
    std::string text = "m,x,y,z,vx,vy,vz\n";
    for (int index = 0; index < count; ++index) text += row(index) + "\n";
    write("bodies.csv", text);
    EXPECT_TRUE(
        exits(run(2,
                  "nbodymark --input bodies.csv --backend cpu,mpi --precision fp64,fp32 --kernel "
                  "symmetric,direct,exact --trials 1 --steps 2 --warmup 0 " +
                      arguments),
              0));
    EXPECT_EQ(rows().size(), 12U);
  }

  static std::string scattered(int index, double centre, double radius = 1) {
    return fmt::format("{},{},{},0,0,0", centre + radius * std::sin(index * 1.7),
                       centre + radius * std::sin(index * 2.9), radius * std::sin(index * 0.37));
  }
};

TEST_F(Oddities, MasslessBodies) {
  expect_ok(300, [](int i) { return (i == 150 ? "1," : "0,") + scattered(i, 0); }, "");
}

TEST_F(Oddities, NoMassAtAll) {
  expect_ok(40, [](int i) { return "0," + scattered(i, 0); }, "");
  EXPECT_EQ(distinct(rows(), "energy_drift"), Texts{""});
}

TEST_F(Oddities, FarFromTheOrigin) {
  expect_ok(300, [](int i) { return "0.003," + scattered(i, 1e9); }, "");
  const double fp64 = where(rows(), "precision", "fp64").at(0).number("checksum");
  EXPECT_NEAR(where(rows(), "precision", "fp32").at(0).number("checksum") / fp64, 1, 1e-5);
}

TEST_F(Oddities, ALatticeWhoseForcesCancel) {
  expect_ok(
      343, [](int i) { return fmt::format("1,{},{},{},0,0,0", i % 7, i / 7 % 7, i / 49); },
      "--softening 0");
}

TEST_F(Oddities, TwoDistantClusters) {
  expect_ok(
      4000, [](int i) { return (i < 10 ? "0," : "0.001,") + scattered(i, i < 10 ? 1000 : 0, 0.1); },
      "--softening 0.01");
}

TEST_F(Oddities, ASunAmongDust) {
  expect_ok(4000, [](int i) { return i == 0 ? "1,0,0,0,0,0,0" : "1e-8," + scattered(i, 5); }, "");
}

TEST_F(Oddities, SoftenedBodiesAtOnePlace) {
  expect_ok(40, [](int) { return "1,3,3,3,0,0,0"; }, "--softening 0.01");
}

TEST_F(Oddities, AStackThatPullsOnABodyOutsideTheSample) {
  expect_ok(
      3001, [](int i) { return i == 2900 ? "1,0.3,-0.7,0.9,0,0,0" : "0.1,0.5,0.5,0.5,0,0,0"; },
      "--softening 0.01");
}

TEST_F(Oddities, TwoStacksWhoseRowsAlternate) {
  expect_ok(
      6000, [](int i) { return i % 2 == 0 ? "0.001,0,0,0,0,0,0" : "0.001,1,0,0,0,0,0"; },
      "--softening 1 --integrator leapfrog");
}

TEST_F(Oddities, AnEnergyPastTheLargestNumberIsBadInput) {
  write("bodies.csv", "m,x,y,z,vx,vy,vz\n1e300,0,0,0,0,0,0\n1e300,1,0,0,0,0,0\n");
  const std::string command = "nbodymark --backend cpu --steps 1 --trials 1 ";
  for (const char* arguments :
       {"--input bodies.csv --dt 1e-153", "-N 64 --gravity 1.7e308 --dt 1e-157"})
    EXPECT_TRUE(exits(run(0, command + arguments), 2, "energy may pass 1e308")) << arguments;
  EXPECT_FALSE(exists("results.runs.jsonl"));
  // Two equal masses m, a distance 1 apart, have a virial of −Gm².
  ASSERT_TRUE(
      exits(run(0, command + "--input bodies.csv --gravity 1e-300 --dt 1e-6 --softening 0.01"), 0));
  EXPECT_NEAR(rows().at(0).number("checksum") / -1e300, 1, 1e-3);
}

}  // namespace
}  // namespace nbodymark::test
