// Which cores and links are checked.

#include <cstdlib>

#include "src/health/link_plan.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

using Lists = std::vector<std::string>;

/// Each rank's, on two sockets of four cores with two threads and a cache of 8 MiB.
Lists checked(const Lists& bindings, bool ranks_are_hosts = false) {
  setenv("HWLOC_SYNTHETIC", "package:2 [numa] l3:1(size=8388608) core:4 pu:2(indexes=2*8:1*2)", 1);
  const Topology topology(read_cpu_locations());
  unsetenv("HWLOC_SYNTHETIC");
  EXPECT_EQ(topology.cache_bytes({0, 1, 8}), 8 << 20);
  EXPECT_EQ(topology.cache_bytes({0, 4}), 16 << 20);
  std::vector<RankStart> ranks;
  for (const std::string& list : bindings)
    ranks.push_back({parse_cpu_list(list), parse_cpu_list(list)});
  const HostCores cores(topology, ranks, {});
  Lists lists(ranks.size());
  const auto count = static_cast<int>(ranks.size());
  for (int rank = 0; rank < count; ++rank)
    lists[rank] = format_cpu_list(union_of(cores_to_check(cores, rank, count, ranks_are_hosts)));
  return lists;
}

TEST(HealthPlan, EverySocketGoesWholeToOneRank) {
  EXPECT_EQ(checked({"0-15"}), Lists{"0-7"});
  EXPECT_EQ(checked({"4-7,12-15", "0-3,8-11"}), (Lists{"4-7", "0-3"}));
  EXPECT_EQ(checked({"0-15", "0-15", "0-15"}), (Lists{"0-3", "4-7", ""}));
  EXPECT_EQ(checked({"0", "1", "2", "3", "4", "5", "6", "7"}),
            (Lists{"0-3", "", "", "", "4-7", "", "", ""}));
}

TEST(HealthPlan, RanksThatStandInForHostsGetEquallyManyCores) {
  EXPECT_EQ(checked({"0-2", "4-5"}, true), (Lists{"0-1", "4-5"}));
}

TEST(HealthPlan, RailsReachBothSocketsHoweverRanksAreDealt) {
  using Rails = std::vector<std::size_t>;
  EXPECT_EQ(rails_to_time(3), (Rails{0, 1, 2}));
  EXPECT_EQ(rails_to_time(128), (Rails{0, 17, 32, 49, 64, 81, 96, 113}));
}

TEST(HealthPlan, TheRoundsDoNotGrowWithTheHosts) {
  constexpr int kHosts = 1024;
  EXPECT_EQ(first_rounds(kHosts).size(), 4U);
  Suspects suspects{.hosts = {5}, .links = {{7, 900}}};
  for (int host = 10; host < 800; ++host) suspects.good.push_back(host);
  std::map<int, std::multiset<int>> partners;
  for (const Round& round : rounds_for(suspects, kHosts)) {
    std::set<int> busy;
    for (const auto& [a, b] : round) {
      EXPECT_TRUE(a < b && busy.insert(a).second && busy.insert(b).second);
      partners[a].insert(b);
      partners[b].insert(a);
    }
  }
  EXPECT_EQ(partners[7].count(900), 2U);
  EXPECT_EQ(partners[7].size(), 4U);
  EXPECT_EQ(partners[900].size(), 4U);
  EXPECT_EQ(partners[5].size(), 10U);

  for (int host = 0; host < kHosts; ++host) suspects.hosts.insert(host);
  EXPECT_LE(rounds_for(suspects, kHosts).size(), 12U);
}

}  // namespace
}  // namespace nbodymark::test
