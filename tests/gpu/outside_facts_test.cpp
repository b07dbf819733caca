// The programs against what NCCL, CUDA and Open MPI are known to do, as the stand-in repeats it.

#include "tests/support/scratch.hpp"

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
  EXPECT_TRUE(exits(outcome, 3, "1 element(s) at rank 0"));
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
