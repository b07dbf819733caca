#include <fmt/format.h>

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

class ScalingStudy : public Scratch {
 protected:
  Outcome study(int ranks, const std::string& flags) {
    return run(ranks, "nbodymark --steps 1 --warmup 0 " + flags);
  }

  /// Each row's N and that count, as in "100 on 2".
  Texts points(const std::string& backend, const std::string& count) {
    Texts all;
    for (const Row& row : where(rows(), "backend", backend))
      all.insert(row["N"] + " on " + row[count]);
    return all;
  }
};

TEST_F(ScalingStudy, RanksDoubleUpToAllAndWeakSizesKeepThePairsOfEach) {
  const Outcome outcome =
      study(5, "--scaling strong,weak --backend mpi --threads 1 -N 100 --trials 1");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_EQ(points("MPI", "mpi_ranks"), (Texts{"100 on 1", "100 on 2", "100 on 4", "100 on 5",
                                               "141 on 2", "200 on 4", "224 on 5"}));
  EXPECT_EQ(rows().size(), 7U);
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("^Strong scaling.*speedup +efficiency.*Weak scaling"));
}

TEST_F(ScalingStudy, OneCountIsTheLargestAndSeveralAreTheCounts) {
  ASSERT_TRUE(exits(study(0, "--scaling weak --backend cpu --threads 4 -N 100 --trials 1"), 0));
  EXPECT_EQ(points("CPU/OpenMP", "cpu_threads"), (Texts{"100 on 1", "141 on 2", "200 on 4"}));
  ASSERT_TRUE(exits(study(3, "--scaling strong --backend mpi --ranks 2,3 -N 100 --trials 1"), 0));
  EXPECT_EQ(points("MPI", "mpi_ranks"), (Texts{"100 on 2", "100 on 3"}));
}

TEST_F(ScalingStudy, AllCasesAndPrecisionsTakeTheirTrialsInTurn) {
  for (const std::string flags : {"--threads 1", "--threads 2 --scaling strong,weak"}) {
    std::filesystem::remove(path("results.csv"));
    ASSERT_TRUE(
        exits(study(0, "--backend cpu --precision fp64,fp32 -N 64 --trials 2 " + flags), 0));
    EXPECT_TRUE(std::ranges::is_sorted(rows(), {}, [](const Row& row) { return row["trial"]; }));
  }
}

TEST_F(ScalingStudy, AResumedStudyTakesItsBaseFromTheFile) {
  const std::string flags = "--backend cpu -N 64 --trials 2 --resume ";
  ASSERT_TRUE(exits(study(0, flags + "--threads 1"), 0));
  const Outcome outcome = study(0, flags + "--threads 2 --scaling strong");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_EQ(rows().size(), 4U);
  EXPECT_THAT(outcome.out, HasSubstr("base=CPU/OpenMP on 1"));
}

TEST_F(ScalingStudy, WhatCannotBeAStudyIsRefusedOrSaid) {
  write("b.txt", "1 0 0 0 0 0 0\n1 1 0 0 0 1 0\n");
  EXPECT_TRUE(exits(study(0, "--scaling weak --input b.txt"), 2, "must change N"));
  EXPECT_TRUE(exits(study(0, "--scaling strong --each rank"), 2, "leave out --each"));
  EXPECT_TRUE(exits(study(0, "--scaling medium"), 2, "strong"));
  EXPECT_THAT(study(0, "--scaling strong --backend mpi -N 64 --trials 1").out,
              HasSubstr("There is no speed-up to show"));
}

TEST_F(ScalingStudy, ThreadsOnOneCoreCountAsOneWorker) {
  ASSERT_TRUE(exits(
      shell(
          "taskset -c $(grep Cpus_allowed_list /proc/self/status | grep -oE '[0-9]+' | head -1) " +
          command_line(
              0,
              "nbodymark --scaling strong --backend cpu --threads 2 -N 64 --steps 1 --trials 1")),
      0));
  EXPECT_EQ(distinct(rows(), "cores"), Texts{"1"});
  const Rows cases = parse_csv(run(0, "nbodymark-report summary --csv results.csv").out);
  EXPECT_EQ(distinct(cases, "workers"), Texts{"1"});
  EXPECT_EQ(cases.at(1)["oversubscribed"], "yes");
}

TEST_F(ScalingStudy, TheLeastTimeInTransfersIsCommunicationAndTheRestIsWaiting) {
  // On this clock only transfers take time, and rank r takes r + 1 times as long as rank 0.
  environment =
      fmt::format("LD_PRELOAD='{}'", (build_folder() / "tests/libvirtual_clock.so").string());
  ASSERT_TRUE(exits(run(3, "nbodymark --backend mpi --threads 1 -N 96 --steps 3 --trials 1"), 0));
  const Row row = rows().at(0);
  EXPECT_NEAR(row.number("comm_seconds") / row.number("seconds"), 2.0 / 3, 1e-9);
  EXPECT_NEAR(row.number("wait_seconds") / row.number("seconds"), 1.0 / 3, 1e-9);
}

TEST_F(ScalingStudy, TheStoredPeakGivesTheShareOfIt) {
  ASSERT_TRUE(exits(study(0, "--backend cpu --kernel exact --threads 1 -N 64 --trials 1"), 0));
  const Row row = rows().at(0);
  const double flops = 18 * row.number("interactions_per_second");  // from the manual's table
  EXPECT_NEAR(flops / 1e9 / row.number("peak_gflops") / row.number("peak_fraction"), 1, 1e-9);
}

}  // namespace
}  // namespace nbodymark::test
