// Which cores and links are checked.

#include <cstdlib>
#include <numeric>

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

std::vector<int> in_order(int hosts) {
  std::vector<int> order(hosts);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::map<int, std::multiset<int>> partners_in(const std::vector<Round>& rounds) {
  std::map<int, std::multiset<int>> partners;
  for (const Round& round : rounds) {
    std::set<int> busy;
    for (const auto& [a, b] : round) {
      EXPECT_TRUE(busy.insert(a).second && busy.insert(b).second);
      partners[a].insert(b);
      partners[b].insert(a);
    }
  }
  return partners;
}

TEST(HealthPlan, EachHostMeetsItsNeighboursAndTheOtherHalfInSixRoundsAtMost) {
  for (const int hosts : {9, 10, 63, 1024}) {
    const std::vector<Round> rounds = first_rounds(in_order(hosts), false);
    EXPECT_LE(rounds.size(), 6U);
    auto partners = partners_in(rounds);
    for (int host = 0; host < hosts; ++host) {
      EXPECT_TRUE(partners[host].contains((host + 1) % hosts));
      EXPECT_GE(partners[host].size(), 4U);
    }
  }
}

TEST(HealthPlan, SuspectsAreTimedAgainInABoundedNumberOfRounds) {
  constexpr int kHosts = 1024;
  Suspects suspects{.hosts = {5}, .links = {{7, 900}}};
  for (int host = 10; host < 800; ++host) suspects.good.push_back(host);
  auto partners = partners_in(rounds_for(suspects, in_order(kHosts)));
  EXPECT_EQ(partners[7], (std::multiset{900, 900}));
  EXPECT_EQ(partners[5], (std::multiset{4, 4, 6, 6, 10, 11, 517, 517, 687, 687, 858, 858}));

  for (int host = 0; host < kHosts; ++host) suspects.hosts.insert(host);
  EXPECT_LE(rounds_for(suspects, in_order(kHosts)).size(), 48U);
}

}  // namespace
}  // namespace nbodymark::test
