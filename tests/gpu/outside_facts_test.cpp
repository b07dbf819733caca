// The programs against what NCCL, CUDA and Open MPI are known to do, as the stand-in repeats it.

#include <nccl.h>

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

class OutsideFacts : public Scratch {
 protected:
  [[nodiscard]] Outcome allreduce(int ranks, const std::string& flags) const {
    return run(ranks, "stand-in-sweep Allreduce -g 1 -n 1 -w 0 --output r.csv " + flags);
  }
};

TEST_F(OutsideFacts, OneRankSkipsWhatNcclRefusesInFp8) {
  EXPECT_TRUE(exits(allreduce(0, "-b 64 -e 64 -d f8e4m3 -o all"), 0, "avg of f8e4m3 on one rank"));
  EXPECT_EQ(distinct(rows("r.csv"), "redop"), (Texts{"sum", "prod", "max", "min"}));
}

TEST_F(OutsideFacts, Fp8NeedsTheLibraryThatRunsAndNotItsHeader) {
  environment = "STAND_IN_NCCL_VERSION=22304";
  EXPECT_TRUE(exits(allreduce(0, "-b 64 -e 64 -d f8e5m2"), 2, "f8e5m2 before NCCL 2.24"));
}

TEST_F(OutsideFacts, TheTailThatOldNcclLeavesOnOneRankIsWrongAndExplained) {
  // Two blocks of 2048 elements, and one element more.
  const std::string flags = "-b 16388 -e 16388 -d float -o avg";
  environment = "STAND_IN_NCCL_VERSION=22903";
  const Outcome outcome = allreduce(0, flags);
  EXPECT_TRUE(exits(outcome, 3, "1 element at rank 0"));
  EXPECT_EQ(count_of(outcome.err, "NCCL's issue 1950"), 1U);
  environment = "STAND_IN_NCCL_VERSION=22907";
  EXPECT_TRUE(exits(allreduce(0, flags), 0));
}

TEST_F(OutsideFacts, AnNcclRankWithOneCpuIsWarnedOf) {
  environment =
      "taskset -c " + shell("awk '/Cpus_allowed_list/ {printf $2 + 0}' /proc/self/status").out;
  EXPECT_EQ(count_of(allreduce(2, "-b 8 -e 8").err, "NCCL's proxy thread"), 1U);
}

TEST_F(OutsideFacts, APastedRangeSaysThatTheHostIsTimed) {
  const std::string pasted = "stand-in-sweep Allreduce -b 8 -e 8 -n 1";
  EXPECT_TRUE(exits(run(0, pasted), 0, "host memory"));
  EXPECT_THAT(run(0, pasted + " --transport mpi").err, Not(HasSubstr("host memory")));
  environment = "STAND_IN_GPUS=0";
  EXPECT_THAT(run(0, pasted).err, Not(HasSubstr("host memory")));
}

TEST_F(OutsideFacts, ASweepsGraphIsNotUploadedAheadOfTheClock) {
  environment = "STAND_IN_TRACE=1";
  const Outcome outcome = allreduce(0, "-b 8 -e 8 -G 1");
  EXPECT_TRUE(exits(outcome, 0, "stand-in: graph launch"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("graph upload")));
}

/// The stand-in aborts when such a buffer is freed.
TEST_F(OutsideFacts, BuffersThatAGraphUsedOutliveTheCommunicator) {
  EXPECT_TRUE(exits(run(0, "stand-in-sweep Allreduce Allgather -g 2 -G 1 -b 64 -e 64 -n 1"), 0));
  EXPECT_TRUE(exits(run(2,
                        "stand-in-nbodymark --backend nccl -N 8,16 --warmup 0 --steps 1 "
                        "--trials 2 --integrator leapfrog --variant model"),
                    0));
}

TEST_F(OutsideFacts, LaterSeriesUseTheKeptBuffersAgain) {
  environment = "STAND_IN_TRACE=1";
  const Outcome outcome = allreduce(0, "-b 64 -e 64 -G 1 --trials 3");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_EQ(count_of(outcome.err, "ncclMemAlloc"), 2U);  // to send from, and to receive in
}

TEST_F(OutsideFacts, NcclRefusesRanksThatCannotSeeEachOthersGpus) {
  environment = "STAND_IN_OWN_GPU=1 NBODYMARK_CUDA_AWARE_MPI=1";
  const std::string driver = "stand-in-nbodymark -N 4 --steps 1 --trials 1 --variant model ";
  EXPECT_TRUE(exits(allreduce(2, "-b 8 -e 8"), 1, "--gpus-per-node"));
  EXPECT_TRUE(exits(run(2, driver + "--backend nccl"), 1, "--gpus-per-node"));
  EXPECT_TRUE(exits(run(2, driver + "--backend nccl --ranks 1"), 0));
  EXPECT_TRUE(exits(run(2, "stand-in-sweep Bcast --transport cuda-mpi -msgsize 8 -n 1"), 0));
}

/// As in common.cu, alltoall.cu, gather.cu and scatter.cu of nccl-tests 2.19.6.
TEST_F(OutsideFacts, SweepsMakeTheCallsThatNcclTestsMakes) {
  const auto calls = [&](const std::string& version) {
    environment = "STAND_IN_TRACE=1 STAND_IN_NCCL_VERSION=" + version;
    const Outcome outcome = run(0, "stand-in-sweep Alltoall Gather Scatter -g 2 -b 64 -e 64 -n 1");
    EXPECT_TRUE(exits(outcome, 0));
    return outcome.err;
  };
  const std::string recent = calls("22803");
  for (const char* call : {"ncclMemAlloc", "ncclAlltoAll", "ncclGather", "ncclScatter"})
    EXPECT_THAT(recent, HasSubstr(call));
  EXPECT_EQ(count_of(recent, "nvlinkCentricSched=1"), NCCL_VERSION_CODE >= 22800 ? 2U : 0U);
  EXPECT_THAT(calls("21803"), Not(testing::ContainsRegex("stand-in: (nccl|nvlink)")));
}

TEST_F(OutsideFacts, TheFirstCallIsNotCaptured) {
  environment = "STAND_IN_TRACE=1";
  const std::string trace = allreduce(0, "-b 8 -e 8 -G 1").err;
  EXPECT_THAT(trace, HasSubstr("stand-in: captured call"));
  EXPECT_LT(trace.find("stand-in: call"), trace.find("stand-in: captured call"));
}

TEST_F(OutsideFacts, CudaAwareMpiStartsOnEachRanksOwnGpu) {
  environment = "STAND_IN_TRACE=1 NBODYMARK_CUDA_AWARE_MPI=1";
  const std::string driver = "stand-in-nbodymark -N 4 --steps 1 --trials 1 --variant model ";
  for (const std::string& command :
       {std::string("stand-in-sweep --format osu latency -m 1 -i 1 -x 0 D D"),
        driver + "--backend cuda-mpi"}) {
    const Outcome outcome = run(2, command);
    EXPECT_TRUE(exits(outcome, 0, "MPI starts on GPU 0"));
    EXPECT_THAT(outcome.err, HasSubstr("MPI starts on GPU 1"));
  }
  EXPECT_TRUE(exits(run(0, driver + "--backend cpu"), 0, "MPI starts without a GPU"));
}

/// Each loop takes 4.4 s.
TEST_F(OutsideFacts, AQueuedLoopMayBeLongerThanTheTimeOut) {
  environment = "STAND_IN_NCCL_SECONDS=0.02";
  // The watchdog ends a job only after it has waited 3 s more for the ranks' notes.
  for (const char* flags : {"-n 220", "-n 2 -G 110"}) {
    EXPECT_TRUE(exits(
        run(0, std::string("stand-in-sweep Bcast -g 1 --format imb --timing pipelined -msgsize 8 "
                           "-w 0 -T 0.6 ") +
                   flags),
        0))
        << flags;
  }
}

TEST_F(OutsideFacts, GpuCheckFailsIfTheLauncherHasFewerSlotsThanThereAreGpus) {
  // Every program succeeds at once, but for the one call that counts the stand-in's GPUs.
  write("bin/nbodymark", "#!/bin/sh\nprintf '%s yes\\n' cuda nccl cuda-mpi\n");
  write("bin/nbodymark-sweep", "#!/bin/sh\ntest \"$1\" != -g || test \"$2\" = 1 || exec " +
                                   command_line(0, "stand-in-sweep \"$@\"\n"));
  write("bin/mpiexec", "#!/bin/sh\ntest \"$2\" -le \"$SLOTS\" && shift 2 && exec \"$@\"\n");
  const auto check = [&](const std::string& slots) {
    return shell(
        "mkdir -p libexec/nbodymark && chmod +x bin/* && for name in "
        "bin/nbodymark-gpu-tests bin/nbodymark-health bin/nbodymark-report bin/nvidia-smi "
        "bin/nsys bin/compute-sanitizer libexec/nbodymark/all_reduce_perf "
        "libexec/nbodymark/osu_latency libexec/nbodymark/osu_allreduce; "
        "do ln -f bin/nbodymark $name; done && MPIEXEC=mpiexec SLOTS=" +
        slots + " '" + (source_folder() / "scripts/gpu-check").string() + "' bin out");
  };
  const Outcome enough = check("4");
  EXPECT_TRUE(exits(enough, 0));
  EXPECT_THAT(enough.out, HasSubstr("-n 4 nbodymark-sweep --pairs"));
  const Outcome one = check("1");
  EXPECT_TRUE(exits(one, 1));
  EXPECT_THAT(one.out, HasSubstr("cannot start a rank for each of the 4 GPUs"));
}

/// 12 bytes are three floats, which IMB deals unevenly to two ranks.
TEST_F(OutsideFacts, ReduceScatterOnAGpuTakesUnevenSizes) {
  environment = "NBODYMARK_CUDA_AWARE_MPI=1";
  write("sizes", "12\n");
  ASSERT_TRUE(exits(
      run(2,
          "stand-in-sweep Reduce_scatter --transport cuda-mpi -msglen sizes -n 1 --output r.csv"),
      0));
  EXPECT_EQ(distinct(rows("r.csv"), "status"), Texts{"ok"});
}

TEST_F(OutsideFacts, AFailureIsPrintedAndThenEveryCommunicatorIsAborted) {
  environment = "STAND_IN_NCCL_BREAKS=error STAND_IN_TRACE=1";
  const Outcome outcome = run(0, "stand-in-sweep Allreduce -g 2 -b 8 -e 8");
  ASSERT_TRUE(exits(outcome, 1, "a transfer by NCCL failed"));
  EXPECT_EQ(count_of(outcome.err.substr(outcome.err.find("NCCL failed")), "stand-in: abort"), 2U);
}

TEST_F(OutsideFacts, AnAbortThatHangsDoesNotKeepTheProcess) {
  environment = "STAND_IN_NCCL_BREAKS=error STAND_IN_ABORT_HANGS=1";
  EXPECT_TRUE(exits(allreduce(0, "-b 8 -e 8"), 1, "ncclCommAbort has not returned"));
}

TEST_F(OutsideFacts, AtATimeOutTheWaitingThreadAborts) {
  environment = "STAND_IN_NCCL_BREAKS=silently STAND_IN_TRACE=1";
  const Outcome outcome = allreduce(0, "-b 8 -e 8 -T 1");
  ASSERT_TRUE(exits(outcome, 1, "timed out"));
  EXPECT_THAT(outcome.err.substr(outcome.err.find("timed out")), HasSubstr("stand-in: abort"));
}

TEST_F(OutsideFacts, TheShippedProgramsRunWhereNcclCannotBeLoaded) {
  write("lib/libnccl.so.2", "");
  environment = "LD_LIBRARY_PATH=lib:$LD_LIBRARY_PATH";
  EXPECT_THAT(run(0, "nbodymark --list").out, testing::ContainsRegex("\nnccl +no +.*libnccl.so.2"));
  EXPECT_TRUE(exits(run(0, "nbodymark-sweep Barrier -n 1"), 0));
}

}  // namespace
}  // namespace nbodymark::test
