// The programs' own GPU code, over the stand-in.

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

constexpr const char* kDriver =
    "stand-in-nbodymark --threads 1 --warmup 0 --steps 1 --trials 1 --variant model ";

using StandInRanks = OnRanks;
INSTANTIATE_TEST_SUITE_P(Ranks, StandInRanks, testing::Values(1, 2, 3),
                         testing::PrintToStringParamName());

TEST_P(StandInRanks, EveryGpuBackendAgreesWithTheCpu) {
  environment = "NBODYMARK_CUDA_AWARE_MPI=1";
  const Outcome outcome = run(
      GetParam(),
      std::string(kDriver) +
          "-N 70 --integrator leapfrog --kernel symmetric,direct,exact --exchange ring,allgather");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_EQ(distinct(rows(), "backend"),
            (Texts{"CPU/OpenMP", "MPI", "CUDA", "CUDA+NCCL", "CUDA+MPI"}));
  EXPECT_EQ(distinct(where(rows(), "kernel", "exact"), "state_hash").size(), 1U);
  EXPECT_EQ(distinct(where(rows(), "backend", "CUDA+NCCL"), "gpus"),
            Texts{std::to_string(GetParam())});
  EXPECT_THAT(read("results.runs.jsonl"), HasSubstr("\"gpus\":[\"CPU stand-in"));
}

TEST_P(StandInRanks, EveryNcclOperationIsRight) {
  ASSERT_TRUE(
      exits(run(GetParam(), "stand-in-sweep -g 1 -b 1000 -e 3000 -f 3 -n 2 --output r.csv -r " +
                                std::to_string(GetParam() - 1)),
            0));
  EXPECT_EQ(distinct(rows("r.csv"), "operation").size(), 9U);
  const Rows unchecked = where(rows("r.csv"), "status", "unchecked");
  EXPECT_EQ(distinct(unchecked, "operation"), (Texts{"alltoall", "sendrecv"}));
  EXPECT_EQ(distinct(unchecked, "in_place"), Texts{"1"});
}

using StandIn = Scratch;

TEST_F(StandIn, TheRingIsRightWhenTransfersRunAsEarlyAsTheyMay) {
  environment = "STAND_IN_EAGER=1";
  ASSERT_TRUE(exits(
      run(3, std::string(kDriver) +
                 "--backend cpu,nccl -N 2,50 --precision fp32 --kernel symmetric,exact --steps 2"),
      0));
  EXPECT_EQ(distinct(where(rows(), "kernel", "exact"), "state_hash").size(), 2U);
}

TEST_F(StandIn, NcclTestsLoopsAndTheHypercubeAreRight) {
  for (const char* flags :
       {"Hypercube", "Allreduce Allgather -m 3 -z 3", "Alltoall Bcast -m 2 -z 1"})
    ASSERT_TRUE(exits(
        run(4, std::string("stand-in-sweep -g 1 -b 1K -e 2K -f 2 -n 2 --output r.csv ") + flags),
        0))
        << flags;
  EXPECT_EQ(where(where(rows("r.csv"), "operation", "hypercube"), "status", "ok").size(), 4U);
}

TEST_F(StandIn, ThreadsQueueTheCallsOfTheirOwnGpus) {
  environment = "STAND_IN_TRACE=1";
  const std::string sweep = "stand-in-sweep Allreduce Alltoall -b 1K -e 1K -n 3 --output r.csv ";
  for (const auto& [ranks, flags] : {std::pair{1, "-t 2 -g 2 -m 2"}, {2, "-t 2"}}) {
    const Outcome outcome = run(ranks, sweep + flags);
    EXPECT_TRUE(exits(outcome, 0, "call from a thread")) << flags;
    EXPECT_THAT(outcome.out, HasSubstr("# nThread 2 nGpus "));
  }
  EXPECT_EQ(distinct(rows("r.csv"), "ranks"), Texts{"4"});
  EXPECT_EQ(distinct(rows("r.csv"), "options"),
            (Texts{"gpus=4 agg=2 threads=2", "gpus=2 threads=2"}));
  EXPECT_EQ(distinct(where(rows("r.csv"), "operation", "allreduce"), "status"), Texts{"ok"});
}

TEST_F(StandIn, BuffersAreRegisteredAsFarAsTheVersionCan) {
  const std::string sweep =
      "stand-in-sweep Allreduce -g 2 -b 1K -e 2K -f 2 -n 2 --output r.csv -R ";
  environment = "STAND_IN_TRACE=1";
  EXPECT_THAT(run(1, sweep + "0").err, Not(HasSubstr("registers")));
  EXPECT_TRUE(exits(run(2, sweep + "1"), 0, "registers"));
  EXPECT_TRUE(exits(run(2, sweep + "2"), 0, "makes a window"));
  EXPECT_EQ(distinct(rows("r.csv"), "options"),
            (Texts{"gpus=2", "gpus=2 registered=local", "gpus=2 registered=symmetric"}));
  environment = "STAND_IN_NCCL_VERSION=22600";
  EXPECT_TRUE(exits(run(1, sweep + "2"), 0, "registered locally"));
  EXPECT_EQ(rows("r.csv").back()["options"], "gpus=2 registered=local");
  environment = "STAND_IN_NCCL_VERSION=21800";
  EXPECT_TRUE(exits(run(1, sweep + "1"), 2, "needs NCCL 2.19"));
}

TEST_F(StandIn, AnUnevenAlltoallIsRight) {
  ASSERT_TRUE(exits(run(3, "stand-in-sweep Alltoallv -g 1 -b 3K -e 3K -n 2 --output r.csv"), 0));
  EXPECT_EQ(rows("r.csv").at(0)["status"], "ok");
  EXPECT_EQ(rows("r.csv").at(0)["options"], "spread=1");
}

TEST_F(StandIn, OsusPlacesChooseTheDevice) {
  environment = "NBODYMARK_CUDA_AWARE_MPI=1";
  const std::string osu = "stand-in-sweep --format osu -m 64:64 -i 2 -x 0 --output r.csv ";
  EXPECT_THAT(run(2, osu + "latency D D").out, HasSubstr("# OSU MPI-CUDA Latency Test v7.4\n"));
  EXPECT_THAT(run(2, osu + "put_bw -d cuda H D").out,
              HasSubstr("Rank 0 Memory on HOST (H) and Rank 1 Memory on DEVICE"));
  EXPECT_EQ(distinct(rows("r.csv"), "transport"), Texts{"cuda-mpi"});
  EXPECT_EQ(distinct(rows("r.csv"), "options"), (Texts{"", "buffers=HD window=64"}));
  EXPECT_EQ(distinct(rows("r.csv"), "status"), Texts{"ok"});
}

TEST_F(StandIn, ATunedAPinnedAndAResumedRunEndAlike) {
  environment = "STAND_IN_SMALL=1";
  const std::string command =
      "stand-in-nbodymark --backend nccl -N 4 --integrator leapfrog --warmup 0 --steps 1 ";
  ASSERT_TRUE(exits(run(2, command + "--trials 1"), 0));
  const std::string variant = rows().at(0)["variant"];
  EXPECT_THAT(variant, testing::StartsWith(rows().at(0)["kernel"] + '-'));
  ASSERT_TRUE(exits(run(2, command + "--trials 2 --resume"), 0));
  ASSERT_TRUE(exits(run(2, command + "--trials 1 --variant " + variant), 0));
  EXPECT_EQ(rows().size(), 3U);
  EXPECT_EQ(distinct(rows(), "variant"), Texts{variant});
  EXPECT_EQ(distinct(rows(), "state_hash").size(), 1U);
}

TEST_F(StandIn, APinnedVariantBringsItsKernelToAutoAndLeavesTheCpuAlone) {
  environment = "STAND_IN_SMALL=1";
  const std::string pinned = std::string(kDriver) + "-N 8 --variant symmetric-t128-p4 ";
  ASSERT_TRUE(exits(run(0, pinned + "--backend cpu,cuda --kernel auto,symmetric"), 0));
  ASSERT_EQ(where(rows(), "backend", "CUDA").size(), 1U);
  EXPECT_EQ(where(rows(), "variant", "symmetric-t128-p4").size(), 1U);
  EXPECT_TRUE(exits(run(0, pinned + "--backend cuda --precision fp32"), 2,
                    "symmetric-{t256,t512,t1024}-{p4,p16,p64,p128}"));
}

TEST_F(StandIn, ASmallStepIsOneGraphWithAKernelForEachEvaluation) {
  environment = "STAND_IN_TRACE=1 STAND_IN_SMALL=1";
  const std::string small = std::string(kDriver) + "--backend cuda -N 8 --steps 3 ";
  const Outcome outcome = run(0, small);
  EXPECT_TRUE(exits(outcome, 0, "graph of 4 kernel(s)\nstand-in: graph upload"));
  EXPECT_EQ(count_of(outcome.err, "graph launch"), 3U);
  EXPECT_TRUE(exits(run(0, small + "--integrator leapfrog"), 0, "graph of 2 kernel(s)"));
}

/// The saved state shows that no step is lost, or taken after the copy that should follow it.
TEST_F(StandIn, SixteenSmallStepsShareAGraph) {
  environment = "STAND_IN_TRACE=1 STAND_IN_SMALL=1";
  const std::string run_of =
      "-N 2 --kernel exact --integrator leapfrog --steps 18 --warmup 17 --save-state ";
  const Outcome outcome = run(0, kDriver + run_of + "gpu.csv --backend cuda");
  ASSERT_TRUE(exits(outcome, 0));
  // The warm-up takes 16 and 1, the next step 1, and those after the copy 16 and 1.
  EXPECT_EQ(count_of(outcome.err, "graph launch"), 5U);
  ASSERT_TRUE(exits(run(0, kDriver + run_of + "cpu.csv --backend cpu"), 0));
  EXPECT_EQ(read("gpu.csv"), read("cpu.csv"));
  EXPECT_EQ(distinct(rows(), "state_hash").size(), 1U);
}

TEST_F(StandIn, EveryTypeAndReductionOnSeveralGpusOfOneProcess) {
  ASSERT_TRUE(exits(
      run(0, "stand-in-sweep Allreduce -g 3 -b 512 -e 512 -n 1 -d all -o all --output r.csv"), 0));
  EXPECT_EQ(where(rows("r.csv"), "status", "ok").size(), 12U * 6 * 2);
}

TEST_F(StandIn, GraphsOnTwoGpusInEachOfTwoProcesses) {
  const Outcome outcome = run(2, "stand-in-sweep -g 2 -G 2 -b 4K -e 4K -n 2 -r 3 --output r.csv");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("Rank  3 Group  0 Pid .* device  3 \\[0000:03:00\\]"));
  EXPECT_EQ(distinct(rows("r.csv"), "ranks"), Texts{"4"});
  EXPECT_EQ(distinct(rows("r.csv"), "options"), Texts{"gpus=2 graph=2"});
}

TEST_F(StandIn, CudaAwareMpiRunsAllTwelve) {
  environment = "NBODYMARK_CUDA_AWARE_MPI=1";
  const Outcome outcome =
      run(2, "stand-in-sweep --transport cuda-mpi --format nccl -b 1K -e 1K -n 1 --output r.csv");
  ASSERT_TRUE(exits(outcome, 0));
  const bool skips_one = outcome.err.find("skipped: Reduce_scatter in place") != std::string::npos;
  EXPECT_EQ(where(rows("r.csv"), "status", "ok").size(), skips_one ? 23U : 24U);
  EXPECT_EQ(count_of(outcome.out, "N/A     N/A     N/A     N/A\n"), skips_one ? 1U : 0U);
}

TEST_F(StandIn, AStepIsReplayedOnBothGpuTransports) {
  environment = "NBODYMARK_CUDA_AWARE_MPI=1";
  write("model", "128\n128\n4K\n");
  for (const std::string transport : {"-g 2", "--transport cuda-mpi"}) {
    ASSERT_TRUE(exits(
        run(2, "stand-in-sweep --tensors model --fusion 0,256 -n 1 --output r.csv " + transport),
        0));
  }
  EXPECT_EQ(where(rows("r.csv"), "status", "ok").size(), 4U);
}

TEST_F(StandIn, WhatCannotRunIsExplained) {
  EXPECT_TRUE(exits(run(0, std::string(kDriver) + "--backend cuda -N 8M"), 2, "on each GPU"));
  EXPECT_TRUE(exits(run(0, "stand-in-sweep -g 1 -e 1G -f 2"), 2, "for each rank"));
  EXPECT_TRUE(exits(run(0, "stand-in-sweep -g 1 Barrier"), 2, "transport nccl lacks Barrier"));
  environment = "STAND_IN_GPUS=1";
  EXPECT_TRUE(exits(run(2, std::string(kDriver) + "--backend nccl"), 1, "more ranks than GPUs"));
  EXPECT_TRUE(exits(run(0, "stand-in-sweep -g 2"), 1, "more ranks than GPUs"));
  EXPECT_TRUE(exits(run(2, std::string(kDriver) + "--backend nccl --ranks 1 -N 4"), 0));
}

TEST_F(StandIn, AnMpiThatIsNotCudaAwareIsNeverGivenGpuMemory) {
  if (shell("command -v mpiexec.mpich").exit_code != 0 ||
      run(0, "nbodymark --list").out.find("MPICH") == std::string::npos) {
    GTEST_SKIP() << "only Debian's MPICH is known not to be";
  }
  EXPECT_TRUE(exits(run(0, std::string(kDriver) + "--backend cuda-mpi"), 1, "CUDA-aware"));
  EXPECT_TRUE(exits(run(0, "stand-in-sweep --transport cuda-mpi"), 1, "CUDA-aware"));
}

TEST_F(StandIn, AnAsynchronousNcclErrorEndsTheJob) {
  environment = "STAND_IN_NCCL_BREAKS=1";
  EXPECT_TRUE(
      exits(run(2, "stand-in-sweep Allreduce -g 1 -b 8 -e 8"), 1, "a transfer by NCCL failed"));
  EXPECT_TRUE(
      exits(run(2, std::string(kDriver) + "--backend nccl -N 8"), 1, "a transfer by NCCL failed"));
}

}  // namespace
}  // namespace nbodymark::test
