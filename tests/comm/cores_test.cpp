#include "nbodymark/comm/cores.hpp"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>

#include "nbodymark/comm/affinity.hpp"
#include "nbodymark/comm/thread_team.hpp"
#include "src/comm/mpirun.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

using Lists = std::vector<std::string>;

// Numbered as Linux does: the second hardware threads come after all the first.
constexpr const char* kTwoSockets = "package:2 [numa] core:64 pu:2(indexes=2*128:1*2)";
constexpr const char* kFourDomains = "package:2 group:2 [numa] core:16 pu:1";
constexpr const char* kFourCores = "core:4 pu:2(indexes=2*4:1*2)";

HostCores host(const char* synthetic, const Lists& bindings, const HostAllowance& allowance = {},
               int current_cpu = 0) {
  setenv("HWLOC_SYNTHETIC", synthetic, 1);
  const Topology topology(read_cpu_locations());
  unsetenv("HWLOC_SYNTHETIC");
  std::vector<RankStart> ranks;
  for (const std::string& list : bindings)
    ranks.push_back({parse_cpu_list(list), parse_cpu_list(list), current_cpu});
  return {topology, ranks, allowance};
}

/// The CPUs that each of the ranks uses.
Lists used(const HostCores& cores, int ranks, int threads) {
  Lists lists(ranks);
  for (int rank = 0; rank < ranks; ++rank)
    lists[rank] = format_cpu_list(union_of(cores.place(rank, ranks, threads)));
  return lists;
}

TEST(Cores, ListsRoundTrip) {
  EXPECT_EQ(parse_cpu_list("0-2,8,10-11\n"), (CpuSet{0, 1, 2, 8, 10, 11}));
  EXPECT_EQ(format_cpu_list({0, 1, 2, 8, 10, 11}), "0-2,8,10-11");
}

TEST(Cores, UnboundRanksDivideThePhysicalCores) {
  const HostCores cores = host(kTwoSockets, Lists(2, "0-255"));
  EXPECT_EQ(cores.cores(), 128);
  EXPECT_EQ(cores.share(0), 64);
  EXPECT_EQ(used(cores, 2, 64), (Lists{"0-63", "64-127"}));
  EXPECT_EQ(cores.place(1, 2, 64).at(3), CpuSet{67});
  EXPECT_EQ(used(cores, 2, 128), (Lists{"0-63,128-191", "64-127,192-255"}));
}

TEST(Cores, AShareStraddlesSocketsOnlyIfItsThreadsNeedTo) {
  const HostCores cores = host(kTwoSockets, Lists(3, "0-255"));
  EXPECT_EQ(cores.share(1), 32);
  EXPECT_EQ(used(cores, 3, 32), (Lists{"0-31", "32-63", "64-95"}));
  EXPECT_EQ(used(cores, 2, 64), (Lists{"0-63", "64-127"}));
  EXPECT_EQ(used(cores, 3, 42).at(0), "0-41");
}

TEST(Cores, SharesFollowTheHardwareAndNotTheNumbers) {
  const HostCores cores =
      host("package:2 [numa] core:4 pu:1(indexes=0,2,4,6,1,3,5,7)", Lists(2, "0-7"));
  EXPECT_EQ(used(cores, 2, 4), (Lists{"0,2,4,6", "1,3,5,7"}));
}

TEST(Cores, SharesKeepToNumaDomains) {
  const auto with = [](int ranks) {
    const HostCores cores = host(kFourDomains, Lists(ranks, "0-63"));
    return used(cores, ranks, cores.share(0));
  };
  EXPECT_EQ(with(1), Lists{"0-63"});
  EXPECT_EQ(with(2), (Lists{"0-31", "32-63"}));
  EXPECT_EQ(with(3), (Lists{"0-15", "16-31", "32-47"}));
  EXPECT_EQ(with(6), (Lists{"0-7", "8-15", "16-23", "32-39", "40-47", "48-55"}));
}

TEST(Cores, AFewThreadsStayWhereTheRankWasStarted) {
  const HostCores cores = host(kFourDomains, {"0-63"}, {}, 40);
  EXPECT_EQ(cores.place(0, 1, 2), std::vector(2, parse_cpu_list("32-47")));
  EXPECT_EQ(used(cores, 1, 20), Lists{"32-63"});
}

TEST(Cores, ACgroupsSubsetIsDividedWithinItsSockets) {
  // Three cores of one socket, and twelve of the other.
  const HostCores cores = host(kTwoSockets, Lists(2, "61-75,189-203"));
  EXPECT_EQ(cores.cores(), 15);
  EXPECT_EQ(used(cores, 2, cores.share(0)), (Lists{"64-69", "70-75"}));
}

TEST(Cores, RanksThatAreAllBusyKeepToTheirBindings) {
  const Lists bindings{"2-3,6-7", "0-1,4-5"};
  EXPECT_EQ(used(host(kFourCores, bindings), 2, 3), (Lists{"2-3,6", "0-1,4"}));
  EXPECT_EQ(used(host(kFourCores, bindings), 2, 4), bindings);
  EXPECT_EQ(used(host(kFourCores, bindings), 2, 5), bindings);
}

TEST(Cores, RankZeroAloneTakesTheCoresOfTheSleepers) {
  const HostCores cores = host(kFourCores, {"0,4", "1,5", "2,6", "3,7"});
  EXPECT_EQ(cores.share(0), 1);
  EXPECT_EQ(cores.place(0, 1, 4), (std::vector<CpuSet>{{0}, {1}, {2}, {3}}));
}

TEST(Cores, OnlyADefaultBindingIsWidened) {
  const CpuSet all = parse_cpu_list("0-7");
  EXPECT_EQ(host(kFourCores, {"0,4"}, {all, true}).share(0), 4);
  const HostCores asked = host(kFourCores, {"1,5"}, {all, false});
  EXPECT_EQ(asked.share(0), 1);
  EXPECT_EQ(used(asked, 1, 4), Lists{"1,5"});
  EXPECT_EQ(asked.withheld_cores(), 3);
}

TEST(Cores, SiblingsThatNoRankHasAreNotWithheldCores) {
  const HostCores cores = host(kFourCores, {"2-3", "0-1"}, {parse_cpu_list("0-7"), true});
  EXPECT_EQ(cores.withheld_cores(), 0);
  EXPECT_EQ(used(cores, 2, 2), (Lists{"2-3", "0-1"}));
}

TEST(Cores, AQuotaCountsAsFewerCores) {
  const HostCores cores = host(kTwoSockets, Lists(2, "0-255"), {.quota_cpus = 8.5});
  EXPECT_EQ(cores.cores(), 8);
  EXPECT_EQ(cores.share(0), 4);
  EXPECT_EQ(cores.crowding(2, 4), "");
  EXPECT_THAT(cores.crowding(2, 5), HasSubstr("quota of 8.5"));
}

TEST(Cores, CrowdingIsNamed) {
  const HostCores cores = host(kFourCores, {"0-7"});
  EXPECT_EQ(cores.crowding(1, 4), "");
  EXPECT_THAT(cores.crowding(1, 8), HasSubstr("share a core"));
  EXPECT_THAT(cores.crowding(1, 9), HasSubstr("oversubscribed"));
  EXPECT_THAT(cores.crowding({{0}, {0}, {1, 2, 3}}), HasSubstr("2 threads on CPUs 0,"));
}

TEST(Mpirun, FlagsAndVariablesThatChooseABinding) {
  for (const Lists& words : std::vector<Lists>{{"mpirun", "--bind-to", "core"},
                                               {"mpirun", "--map-by=slot:PE=4"},
                                               {"mpirun", "-cpu-list", "2,3"},
                                               {"mpirun", "--prtemca", "mapby", "numa"},
                                               {"OMPI_MCA_hwloc_base_binding_policy=socket"},
                                               {"PRTE_MCA_rmaps_default_mapping_policy=node"}}) {
    EXPECT_TRUE(chooses_binding(words)) << words.back();
  }
  EXPECT_FALSE(chooses_binding({"mpirun", "--report-bindings", "--display", "map", "--map-by",
                                ":OVERSUBSCRIBE", "-n", "2", "/opt/my_app", "--ranks", "2"}));
  EXPECT_FALSE(chooses_binding({"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"}));
}

/// Linux counts a fault for the thread that first touches a page.
TEST(Team, EachThreadFirstTouchesItsPartOfEvenReusedMemory) {
  constexpr long kPages = 64;
  const std::size_t bytes = kPages * sysconf(_SC_PAGESIZE);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  ThreadTeam team(std::vector(2, thread_cpus()));
  std::array<long, 2> faults{};
  const auto count = [&](int thread) {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    faults[thread] = usage.ru_minflt - faults[thread];
  };
  team.keep_ready([&] {
    team.allocate(4 * bytes);
    team.run(count);
    team.allocate(bytes);
    team.run(count);
  });
  EXPECT_THAT(faults, testing::Each(testing::Ge(kPages / 2 - 1)));
}

}  // namespace
}  // namespace nbodymark::test
