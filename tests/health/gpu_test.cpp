// The gpu check, over the stand-in.

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

using HealthOnStandIns = Scratch;

TEST_F(HealthOnStandIns, EachGpuIsCheckedOnceAndABadCopyIsNamed) {
  environment = "STAND_IN_GPUS=3 STAND_IN_BAD_LINK=2";
  const Outcome outcome = run(2, "stand-in-health --checks gpu");
  ASSERT_TRUE(exits(outcome, 3));
  const Rows rates = rows("health/compute.csv");
  const std::string host = rates.at(0)["host"].substr(0, rates.at(0)["host"].find(':'));
  EXPECT_EQ(distinct(rates, "copy"),
            (Texts{host + ":0/gpu 0", host + ":1/gpu 1", host + ":0/gpu 2"}));
  EXPECT_EQ(distinct(rates, "backend"), Texts{"CUDA"});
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
