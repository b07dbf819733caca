// The shipped programs, on the GPUs that are present.

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

class RealGpu : public Scratch {
 protected:
  void SetUp() override {
    if (!runs("cuda", 0)) GTEST_SKIP() << "there is no GPU";
  }

  [[nodiscard]] bool runs(const std::string& backend, int ranks) const {
    return testing::Value(run(ranks, "nbodymark --list").out,
                          testing::ContainsRegex("\n" + backend + " +yes"));
  }
};

TEST_F(RealGpu, AgreesWithTheCpuAndHasItsExactBits) {
  const Outcome outcome = run(0,
                              "nbodymark --backend cpu,cuda -N 1000,20001 --precision fp64,fp32 "
                              "--kernel symmetric,direct,exact --steps 2 --warmup 1 --trials 2");
  EXPECT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out, HasSubstr("exact kernel: agree"));
}

TEST_F(RealGpu, SeveralPanelsAreRightAndRepeat) {
  EXPECT_TRUE(exits(
      run(0,
          "nbodymark --backend cuda -N 300001 --precision fp64,fp32 --kernel direct,symmetric "
          "--softening 0 --dt 1e-6 --steps 1 --warmup 0 --trials 2"),
      0));
}

TEST_F(RealGpu, APinnedRunHasTheBitsOfTheTunedOne) {
  const std::string command = "nbodymark --backend cuda -N 20001 --steps 2 --trials 2";
  ASSERT_TRUE(exits(run(0, command), 0));
  ASSERT_TRUE(exits(run(0, command + " --variant " + rows().at(0)["variant"]), 0));
  EXPECT_EQ(distinct(rows(), "state_hash").size(), 1U);
}

TEST_F(RealGpu, NcclIsRightInEveryTypeAndInGraphs) {
  if (!runs("nccl", 0)) GTEST_SKIP() << "there is no NCCL";
  const int ranks = runs("nccl", 2) ? 2 : 1;
  // On one rank, NCCL before 2.29.7 leaves the end of 1,000,000 bytes unwritten, but not of
  // 1,024,000.
  const std::string factor = ranks == 1 ? "1024" : "1000";
  EXPECT_TRUE(
      exits(run(ranks, "nbodymark-sweep -g 1 -b 1000 -e 2M -n 2 -d all -o all -f " + factor), 0));
  EXPECT_TRUE(exits(run(ranks, "nbodymark-sweep -G 2 -b 1M -e 1M -n 2"), 0));
}

TEST_F(RealGpu, TwoGpusShareASystem) {
  if (!runs("nccl", 2)) GTEST_SKIP() << "it takes NCCL and two GPUs";
  EXPECT_TRUE(exits(run(2,
                        "nbodymark -N 5001 --kernel symmetric,direct,exact --exchange "
                        "ring,allgather --steps 2 --trials 2"),
                    0));
  EXPECT_TRUE(exits(run(1, "nbodymark-sweep -g 2 -G 2 -b 1M -e 1M -n 2"), 0));
}

}  // namespace
}  // namespace nbodymark::test
