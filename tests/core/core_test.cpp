#include "nbodymark/core/cgroup.hpp"
#include "nbodymark/core/machine.hpp"
#include "nbodymark/core/quantity.hpp"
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

TEST_F(Memory, WhatACgroupUsesIsLeftOutButNotItsPageCache) {
  write("proc/self/cgroup", "0::/job:7/step\n");
  write("sys/fs/cgroup/job:7/step/memory.max", "5000\n");
  write("sys/fs/cgroup/job:7/step/memory.current", "1000\n");
  EXPECT_EQ(available_memory_bytes(path("")), 4000);
  // Other steps hold 6000 bytes of the job's 8000, 500 of them in /dev/shm.
  write("sys/fs/cgroup/job:7/memory.max", "8000\n");
  write("sys/fs/cgroup/job:7/memory.current", "7700\n");
  write("sys/fs/cgroup/job:7/memory.stat",
        "anon 6500\nfile 1200\nshmem 500\ninactive_file 400\nactive_file 300\n");
  EXPECT_EQ(available_memory_bytes(path("")), 1000);
}

TEST_F(Memory, Version1CountsTheWholeSubtree) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job/step\n0::/\n");
  write("sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "8000\n");
  write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "7000\n");
  write("sys/fs/cgroup/memory/job/memory.stat",
        "inactive_file 1\nactive_file 2\ntotal_inactive_file 1500\ntotal_active_file 500\n");
  EXPECT_EQ(available_memory_bytes(path("")), 3000);
}

using Quota = Scratch;

TEST_F(Quota, TheLowestCountsInBothVersions) {
  write("proc/self/cgroup", "0::/pod/box\n");
  write("sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_quota(path("")).cpus, HUGE_VAL);
  write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(cpu_quota(path("")).cpus, 2.5);
  EXPECT_EQ(cpu_quota(path("")).group, path("sys/fs/cgroup/pod"));

  write("proc/self/cgroup", "3:cpu,cpuacct:/box\n");
  for (const char* group : {"cpu", "cpu/box"})
    write("sys/fs/cgroup/" + std::string(group) + "/cpu.cfs_period_us", "50000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  write("sys/fs/cgroup/cpu/box/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(cpu_quota(path("")).cpus, 4);
}

}  // namespace
}  // namespace nbodymark::test
