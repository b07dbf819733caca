// The gpu check, over the stand-in. The n-body rates are real times on shared cores, so these tests
// ignore findings about them. All other rates come from the stand-in's made-up clock.

#include <fmt/format.h>

#include <algorithm>

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class HealthOnStandIns : public Scratch {
 protected:
  /// With HURRY, the default time-out is only six real seconds.
  Outcome check(int ranks, const std::string& variables,
                const std::string& flags = "--timeout 3000") {
    std::filesystem::remove_all(path("health"));
    environment = fmt::format("STAND_IN_SMALL=1 STAND_IN_MEMORY_MIB=4 HURRY=1 LD_PRELOAD='{}' {}",
                              (build_folder() / "tests/libmade_up_hosts.so").string(), variables);
    return run(ranks, "stand-in-health --checks gpu " + flags);
  }

  [[nodiscard]] Rows probes() const { return rows("health/probes.csv"); }

  /// Each wrong row, as "HOST PART: READING".
  [[nodiscard]] Texts faults() const {
    Texts found;
    for (const Row& row : where(probes(), "status", "wrong"))
      found.insert(row["host"] + ' ' + row["part"] + ": " + row["reading"]);
    return found;
  }

  /// Each "HOST PART" that has a value in this column.
  [[nodiscard]] Texts measured(const std::string& column) const {
    Texts found;
    for (const Row& row : probes()) {
      if (!row[column].empty()) found.insert(row["host"] + ' ' + row["part"]);
    }
    return found;
  }

  /// The verdict from the probes alone.
  Outcome report(const std::string& flags = "") {
    environment.clear();
    return run(0, "nbodymark-report health health/probes.csv " + flags);
  }

  /// Puts GPUs 0 and 1 on one NUMA node, and the rest on another.
  void write_sysfs(int gpus) const {
    std::filesystem::create_directories(path("sys/bus/pci/devices"));
    for (int gpu = 0; gpu < gpus; ++gpu) {
      const std::string name = fmt::format("0000:{:02}:00.0", gpu);
      const std::string place = fmt::format("devices/pci0000:80/0000:80:{:02}.0/{}", gpu, name);
      std::filesystem::create_directories(path("sys/" + place));
      write("sys/" + place + "/numa_node", gpu < 2 ? "0\n" : "1\n");
      std::filesystem::create_symlink("../../../" + place, path("sys/bus/pci/devices/" + name));
    }
  }
};

auto fault_of(const std::string& whose, const std::string& text) {
  return testing::AllOf(testing::StartsWith(whose + ": "), HasSubstr(text));
}

TEST_F(HealthOnStandIns, OneRankLoadsAndTestsAllItsGpus) {
  const Outcome outcome = check(0, "STAND_IN_GPUS=2 STAND_IN_TRACE=1");
  ASSERT_TRUE(exits_as_it_found(outcome, "a throttled or shared GPU"));
  EXPECT_THAT(outcome.err, HasSubstr("another thread loads GPU 0"));
  EXPECT_THAT(outcome.err, HasSubstr("another thread loads GPU 1"));
  for (const char* column : {"memory_gbs", "to_gpu_gbs", "from_gpu_gbs", "peer_gbs"})
    EXPECT_EQ(measured(column), (Texts{"h0:0 gpu 0", "h0:0 gpu 1"})) << column;
  const std::map<std::string, double> rates{
      {"memory_gbs", 1000}, {"to_gpu_gbs", 25}, {"peer_gbs", 200}, {"allreduce_gbs", 40}};
  for (const auto& [column, rate] : rates) {
    const Rows all = probes();
    const auto row =
        std::ranges::find_if(all, [&](const Row& one) { return !one[column].empty(); });
    ASSERT_NE(row, all.end()) << column;
    EXPECT_NEAR(row->number(column), rate, rate / 100) << column;
  }
  EXPECT_THAT(distinct(probes(), "reading"), testing::Contains("3 MiB of 4 MiB tested"));
  EXPECT_TRUE(exits(report(), 0));
}

TEST_F(HealthOnStandIns, EachGpuIsCheckedOnceAndABadCopyIsNamed) {
  const Outcome outcome = check(2, "STAND_IN_GPUS=3 STAND_IN_FAULT=bad-link:2");
  ASSERT_TRUE(exits(outcome, 3));
  const Rows rates = rows("health/compute.csv");
  EXPECT_EQ(distinct(rates, "copy"), (Texts{"h0:0/gpu 0", "h0:1/gpu 1", "h0:0/gpu 2"}));
  EXPECT_EQ(distinct(rates, "backend"), Texts{"CUDA"});
  EXPECT_THAT(where(rates, "kernel", "direct").at(0)["variant"], testing::StartsWith("direct-r"));
  EXPECT_EQ(distinct(rates, "status"), Texts{"ok"});
  EXPECT_THAT(faults(), ElementsAre(fault_of("h0:0 gpu 2", "copies to the host and back")));
  EXPECT_EQ(measured("peer_gbs"), (Texts{"h0:0 gpu 0", "h0:1 gpu 1"}));
  EXPECT_THAT(outcome.out, testing::ContainsRegex(":0 +gpu, gpu 2[ +0-9]+wrong"));
}

TEST_F(HealthOnStandIns, WithoutAGpuTheCheckCannotRun) {
  EXPECT_TRUE(exits(check(0, "STAND_IN_GPUS=0"), 1, "no rank has a GPU"));
  const Outcome unbuilt = check(0, "STAND_IN_GPUS=1 STAND_IN_FAULT=unbuilt:0");
  EXPECT_TRUE(exits(unbuilt, 1, "no rank has a GPU"));
  EXPECT_THAT(unbuilt.err, HasSubstr("CMAKE_CUDA_ARCHITECTURES"));
}

TEST_F(HealthOnStandIns, ADriverThatCannotStartIsAFindingUnlessThereIsNoGpu) {
  const auto start = [&](int version, int error) {
    std::filesystem::remove_all(path("health"));
    environment = fmt::format(
        "LD_LIBRARY_PATH='{}':$LD_LIBRARY_PATH STAND_IN_DRIVER_VERSION={} STAND_IN_DRIVER_ERROR={}",
        (build_folder() / "tests/driver").string(), version, error);
    return run(0, "nbodymark-health --checks gpu");
  };
  EXPECT_TRUE(exits(start(99000, 802), 3));
  EXPECT_THAT(faults(), ElementsAre(HasSubstr("driver: CUDA cannot start: system not yet init")));
  EXPECT_TRUE(exits(start(11000, 0), 3));
  EXPECT_THAT(faults(), ElementsAre(HasSubstr("driver supports CUDA 11.0")));
  // 100 means that there is no GPU, and 34 that the library is the toolkit's stub.
  EXPECT_TRUE(exits(start(99000, 100), 1, "no rank has a GPU"));
  EXPECT_TRUE(exits(start(11000, 100), 1, "no rank has a GPU"));
  EXPECT_TRUE(exits(start(99000, 34), 1, "no rank has a GPU"));
}

TEST_F(HealthOnStandIns, AJobWhoseGpusAreAllUnusableNamesEach) {
  const Outcome outcome =
      check(0, "STAND_IN_GPUS=2 STAND_IN_FAULT=cudaGetDeviceProperties:0,cudaSetDevice:1");
  EXPECT_TRUE(exits(outcome, 3));
  EXPECT_THAT(faults(), ElementsAre(fault_of("h0:0 gpu 0", "ECC"), fault_of("h0:0 gpu 1", "ECC")));
  EXPECT_TRUE(exits(check(0, "STAND_IN_GPUS=1 STAND_IN_FAULT=cudaMalloc:0"), 3));
  EXPECT_THAT(faults(), ElementsAre(fault_of("h0:0 gpu 0", "cudaMalloc failed")));
}

class FailingCall : public HealthOnStandIns, public testing::WithParamInterface<const char*> {};

TEST_P(FailingCall, NamesItsGpuAndTheJobGoesOn) {
  const Outcome outcome = check(0, fmt::format("STAND_IN_GPUS=2 STAND_IN_FAULT={}:0", GetParam()));
  ASSERT_TRUE(exits(outcome, 3));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("gpu, gpu 0[ +0-9]+wrong"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("incomplete")));
  EXPECT_THAT(faults(), ElementsAre(fault_of("h0:0 gpu 0", "uncorrectable ECC error")));
  EXPECT_THAT(measured("to_gpu_gbs"), testing::Contains("h0:0 gpu 1"));
  const Rows rates = where(rows("health/compute.csv"), "copy", "h0:0/gpu 1");
  EXPECT_GE(rates.size(), 10U);
  EXPECT_EQ(distinct(rates, "status"), Texts{"ok"});
}

// One for each place where an error is caught.
INSTANTIATE_TEST_SUITE_P(Gpu, FailingCall,
                         testing::Values("cudaOccupancyMaxActiveBlocksPerMultiprocessor",
                                         "cudaEventRecord", "cudaMallocHost", "in-capture",
                                         "under-load", "cudaMemcpyPeerAsync"));

TEST_F(HealthOnStandIns, AnErrorThatSpreadsToTheProcessNamesOnlyItsOrigin) {
  const Outcome outcome = check(0, "STAND_IN_GPUS=3 STAND_IN_FAULT=cudaEventRecord:1,spreads:0");
  EXPECT_TRUE(exits(outcome, 3, "gpu 2 of h0:0 is not checked further"));
  EXPECT_THAT(faults(), ElementsAre(fault_of("h0:0 gpu 1", "ECC")));
}

TEST_F(HealthOnStandIns, AStuckBitIsNamed) {
  EXPECT_TRUE(exits(check(0, "STAND_IN_GPUS=1 STAND_IN_FAULT=bad-memory:0"), 3));
  // Either a pattern or its complement shows it, in each of five trials.
  EXPECT_THAT(faults(), ElementsAre(fault_of("h0:0 gpu 0", "5 words were wrong in the test")));
}

TEST_F(HealthOnStandIns, ASlowMemoryIsNamed) {
  EXPECT_TRUE(exits(check(0, "STAND_IN_GPUS=2 STAND_IN_FAULT=slow-memory:1"), 3));
  EXPECT_THAT(report().out, testing::ContainsRegex("gpu, gpu 1 +slow +500 GB/s"));
}

TEST_F(HealthOnStandIns, WrongCopiesNameAGpuOrBothEndsOfALink) {
  EXPECT_TRUE(exits(check(0, "STAND_IN_GPUS=3 STAND_IN_FAULT=bad-peer:1"), 3));
  EXPECT_THAT(faults(), ElementsAre(fault_of("h0:0 gpu 1", "to gpu 1")));
  EXPECT_TRUE(exits(check(0, "STAND_IN_GPUS=3 STAND_IN_FAULT=bad-bridge:1"), 3));
  EXPECT_THAT(faults(), ElementsAre(fault_of("h0:0 gpu 0", "from gpu 0 to gpu 1"),
                                    fault_of("h0:0 gpu 1", "from gpu 0 to gpu 1")));
}

TEST_F(HealthOnStandIns, OnlyTheGpuWithSlowLinksIsNamed) {
  EXPECT_TRUE(exits(check(0, "STAND_IN_GPUS=3 STAND_IN_FAULT=slow-peer:1"), 3));
  EXPECT_THAT(report().out, testing::ContainsRegex("gpu, gpu 1 +slow +100 GB/s +200 GB/s"));
}

TEST_F(HealthOnStandIns, HealthyButUnequalPathsPass) {
  write_sysfs(3);
  for (const std::string paths : {"bridges", "pcie"}) {
    const Outcome outcome =
        check(0, "STAND_IN_GPUS=3 STAND_IN_PATHS=" + paths, "--timeout 3000 --sysfs sys");
    EXPECT_TRUE(exits_as_it_found(outcome, "a throttled or shared GPU"));
    EXPECT_EQ(measured("peer_gbs").size(), 3U);
    EXPECT_THAT(distinct(where(probes(), "part", "gpu 2"), "device"),
                testing::Contains(testing::EndsWith("over PCIe between NUMA nodes")));
    EXPECT_TRUE(exits(report(), 0)) << paths;
  }
}

TEST_F(HealthOnStandIns, TestsThatCannotRunAreNoted) {
  const std::map<std::string, std::string> notes{
      {"STAND_IN_OWN_GPU=1", "its first rank does not see all its GPUs"},
      {"STAND_IN_GPUS=2 STAND_IN_FAULT=exclusive:0,exclusive:1", "first rank cannot use gpu 1"}};
  for (const auto& [variables, note] : notes) {
    const Outcome outcome = check(2, variables);
    EXPECT_TRUE(exits_as_it_found(outcome, "a throttled or shared GPU"));
    EXPECT_THAT(outcome.err, HasSubstr(note));
    EXPECT_EQ(measured("memory_gbs").size(), 2U);
    EXPECT_THAT(measured("allreduce_gbs"), IsEmpty());
  }
  const Outcome outcome = check(0, "STAND_IN_GPUS=2 STAND_IN_NCCL_VERSION=21200");
  EXPECT_TRUE(exits_as_it_found(outcome, "a throttled or shared GPU"));
  EXPECT_THAT(outcome.err, HasSubstr("skipping NCCL's allreduce on h0"));
  EXPECT_EQ(measured("peer_gbs").size(), 2U);
}

TEST_F(HealthOnStandIns, TheAllreduceRunsWithOneRankForEachGpu) {
  const Outcome outcome = check(4, "RANKS_PER_HOST=2 STAND_IN_GPUS=2");
  EXPECT_TRUE(exits_as_it_found(outcome, "a throttled or shared GPU"));
  EXPECT_EQ(measured("peer_gbs").size(), 4U);
  EXPECT_EQ(measured("allreduce_gbs").size(), 4U);
  EXPECT_TRUE(exits(report(), 0));
}

TEST_F(HealthOnStandIns, AWrongSumWithinAHostNamesItAndTheOthersStillMeet) {
  EXPECT_TRUE(exits(
      check(3, "RANKS_PER_HOST=1 STAND_IN_GPUS=2 STAND_IN_FAULT=bad-sum:1 STAND_IN_FAULT_RANKS=1"),
      3));
  EXPECT_THAT(faults(), ElementsAre(fault_of("h1 allreduce in the host", "wrong")));
  EXPECT_EQ(measured("allreduce_gbs"),
            (Texts{"h0 allreduce in the host", "h0 allreduce across hosts",
                   "h2 allreduce in the host", "h2 allreduce across hosts"}));
}

TEST_F(HealthOnStandIns, AWrongSumAcrossHostsNamesOnlyItsSource) {
  const std::string fault = "RANKS_PER_HOST=1 STAND_IN_GPUS=1 STAND_IN_FAULT=bad-network:0 ";
  EXPECT_TRUE(exits(check(3, fault + "STAND_IN_FAULT_RANKS=1"), 3));
  EXPECT_THAT(faults(), ElementsAre(fault_of("h1 allreduce across hosts", "both its partners")));
  EXPECT_EQ(report("--exclude").out, "h1\n");

  // Here each good host has only bad partners.
  EXPECT_TRUE(exits(check(4, fault + "STAND_IN_FAULT_RANKS=1,3"), 3));
  EXPECT_THAT(faults(), ElementsAre(fault_of("h0 cluster", "4 pairs of hosts")));
  const Outcome excluded = report("--exclude");
  EXPECT_TRUE(exits(excluded, 3));
  EXPECT_THAT(excluded.out, Not(HasSubstr("h")));
}

TEST_F(HealthOnStandIns, AHostThatSlowsTheAllreduceIsNamedAlone) {
  EXPECT_TRUE(exits(check(4,
                          "RANKS_PER_HOST=1 STAND_IN_GPUS=1 STAND_IN_FAULT=slow-network:0 "
                          "STAND_IN_FAULT_RANKS=2"),
                    3));
  EXPECT_EQ(report("--exclude").out, "h2\n");
}

TEST_F(HealthOnStandIns, AnAllreduceThatHangsIsAbortedAndTheJobGoesOn) {
  const Outcome outcome = check(2,
                                "RANKS_PER_HOST=1 STAND_IN_GPUS=1 STAND_IN_FAULT=dead-network:0 "
                                "STAND_IN_FAULT_RANKS=1 STAND_IN_TRACE=1",
                                "--timeout 240");
  EXPECT_TRUE(exits(outcome, 3, "stand-in: abort"));
  EXPECT_THAT(faults(), ElementsAre(fault_of("h0 cluster", "did not finish in 80 s")));
}

TEST_F(HealthOnStandIns, NcclThatFailsOnEveryHostExcludesNone) {
  EXPECT_TRUE(exits(check(2, "RANKS_PER_HOST=1 STAND_IN_GPUS=2 STAND_IN_FAULT=nccl-refuses:0"), 3));
  EXPECT_THAT(faults(), ElementsAre(fault_of("h0 cluster", "within all 2 hosts: ncclAllReduce")));
  EXPECT_THAT(report("--exclude").out, Not(HasSubstr("h")));
}

}  // namespace
}  // namespace nbodymark::test
