#include <fmt/format.h>

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

class Launchers : public Scratch {
 protected:
  Outcome alone_with(const std::string& variables, const std::string& arguments = "--list") {
    environment = variables;
    return run(0, "nbodymark " + arguments);
  }
};

TEST_F(Launchers, CopiesThatEachSeeOneRankAreRefused) {
  for (const char* variables :
       {"PALS_RANKID=0 PALS_LOCAL_SIZE=4", "FLUX_TASK_RANK=0 FLUX_JOB_SIZE=4",
        "JSM_NAMESPACE_RANK=0 JSM_NAMESPACE_SIZE=4"}) {
    EXPECT_TRUE(exits(alone_with(variables), 2, "started 4 copies")) << variables;
  }
  EXPECT_TRUE(exits(alone_with("PALS_RANKID=1 PALS_LOCAL_SIZE=1"), 2, "started several copies"));
}

TEST_F(Launchers, TheInnermostCounts) {
  const std::string outer = " SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4";
  EXPECT_TRUE(exits(alone_with("FLUX_TASK_RANK=0 FLUX_JOB_SIZE=1" + outer), 0));
  EXPECT_THAT(alone_with("FLUX_TASK_RANK=0" + outer, "--help").out, HasSubstr("Examples:"));
  EXPECT_EQ(alone_with("PALS_RANKID=1", "--help").out, "");
}

}  // namespace
}  // namespace nbodymark::test
