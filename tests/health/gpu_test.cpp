// The gpu check, over the stand-in.

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

using HealthOnStandIns = Scratch;

TEST_F(HealthOnStandIns, EachGpuIsCheckedOnceAndABadCopyIsNamed) {
  environment = "STAND_IN_GPUS=3 STAND_IN_SMALL=1 STAND_IN_BAD_LINK=2 HURRY=1 LD_PRELOAD='" +
                (build_folder() / "tests/libmade_up_hosts.so").string() + "'";
  const Outcome outcome = run(2, "stand-in-health --checks gpu");
  ASSERT_TRUE(exits(outcome, 3));
  const Rows rates = rows("health/compute.csv");
  EXPECT_EQ(distinct(rates, "copy"), (Texts{"h0:0/gpu 0", "h0:1/gpu 1", "h0:0/gpu 2"}));
  EXPECT_EQ(distinct(rates, "backend"), Texts{"CUDA"});
  EXPECT_THAT(where(rates, "kernel", "direct").at(0)["variant"], testing::StartsWith("direct-r"));
  EXPECT_EQ(distinct(rates, "status"), Texts{"ok"});
  EXPECT_EQ(distinct(where(rows("health/probes.csv"), "status", "wrong"), "part"), Texts{"gpu 2"});
  EXPECT_THAT(outcome.out, testing::ContainsRegex(":0 +gpu, gpu 2[ +0-9]+wrong"));
}

TEST_F(HealthOnStandIns, WithoutAGpuTheCheckCannotRun) {
  environment = "STAND_IN_GPUS=0";
  EXPECT_TRUE(exits(run(0, "stand-in-health --checks gpu"), 1, "no rank has a GPU"));
}

}  // namespace
}  // namespace nbodymark::test
