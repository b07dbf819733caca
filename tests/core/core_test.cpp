#include "nbodymark/core/machine.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

TEST(Quantity, SizesAreBinary) {
  EXPECT_EQ(parse_size("8", "-b"), 8U);
  EXPECT_EQ(parse_size("1.5k", "-b"), 1536U);
  EXPECT_EQ(parse_size("128M", "-b"), 134'217'728U);
  EXPECT_EQ(parse_size("3GiB", "-b"), 3'221'225'472U);
  EXPECT_EQ(parse_size("1e6", "-b"), 1'000'000U);
}

TEST(Quantity, WhatIsNotASizeIsRefused) {
  for (const char* text : {"", "-1", "1.5", "12Q", "K", "nan", "inf", "1e30", "8 8"}) {
    EXPECT_THAT(error_of([&] { parse_size(text, "-b"); }), testing::StartsWith("-b: ")) << text;
  }
}

using Memory = Scratch;

TEST_F(Memory, TheLowestCgroupLimitCounts) {
  write("proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable:    8388608 kB\n");
  EXPECT_EQ(available_memory_bytes(path("")), 0x1p33);
  write("proc/self/cgroup", "0::/slurm/job_7/step_0\n");
  write("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job_7/memory.max", "1073741824\n");
  EXPECT_EQ(available_memory_bytes(path("")), 0x1p30);
}

TEST(RunRecord, KeepsTuningVariablesAndNoSecrets) {
  const std::map<std::string, std::string> kept{{"NCCL_ALGO", "Ring"}, {"OMP_PLACES", "a=b"}};
  EXPECT_EQ(tuning_variables({"NCCL_ALGO=Ring", "OMP_PLACES=a=b", "HOME=/home/a", "FI_AUTH_KEY=1",
                              "UCX_TOKEN=2", "OMPI_MCA_orte_precondition_transports=3"}),
            kept);
}

}  // namespace
}  // namespace nbodymark::test
