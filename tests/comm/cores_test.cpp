#include "nbodymark/comm/cores.hpp"

#include "nbodymark/comm/affinity.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

using Placement = std::vector<CpuSet>;

/// Four cores, whose second hardware threads are CPUs 4 to 7.
std::map<int, int> with_smt() { return {{4, 0}, {5, 1}, {6, 2}, {7, 3}}; }

TEST(Cores, ListsRoundTrip) {
  EXPECT_EQ(parse_cpu_list("0-2,8,10-11\n"), (CpuSet{0, 1, 2, 8, 10, 11}));
  EXPECT_EQ(format_cpu_list({0, 1, 2, 8, 10, 11}), "0-2,8,10-11");
}

TEST(Cores, UnboundRanksDivideThePhysicalCores) {
  const CpuSet all = parse_cpu_list("0-7");
  const HostCores cores({all, all}, {}, with_smt());
  EXPECT_EQ(cores.share(0), 2);
  EXPECT_EQ(cores.place(0, 2, 2), (Placement{{0}, {1}}));
  EXPECT_EQ(cores.place(1, 2, 2), (Placement{{2}, {3}}));
  EXPECT_EQ(cores.crowding(2, 2), "");
}

TEST(Cores, RankZeroAloneTakesTheCoresOfTheSleepers) {
  const HostCores cores({{0, 4}, {1, 5}, {2, 6}, {3, 7}}, {}, with_smt());
  EXPECT_EQ(cores.share(0), 1);
  EXPECT_EQ(cores.place(0, 1, 4), (Placement{{0}, {1}, {2}, {3}}));
}

TEST(Cores, ADefaultBindingDoesNotHideTheJobsCores) {
  const HostCores unasked({{0}}, {{0, 1, 2, 3}, true}, {});
  EXPECT_EQ(unasked.share(0), 4);
  const HostCores asked({{0}}, {{0, 1, 2, 3}, false}, {});
  EXPECT_EQ(asked.share(0), 1);
}

TEST(Cores, OneThatTheSystemForbidsIsFound) {
  const CpuSet own = thread_cpus();
  EXPECT_EQ(forbidden_among({own}), CpuSet{});
  EXPECT_EQ(forbidden_among({{own.front()}, {8191}}), CpuSet{8191});
  EXPECT_EQ(forbidden_among({{8191}}), CpuSet{8191});
  EXPECT_EQ(thread_cpus(), own);
}

TEST(Cores, CrowdingIsNamed) {
  const HostCores cores({parse_cpu_list("0-7")}, {}, with_smt());
  EXPECT_THAT(cores.crowding(1, 8), HasSubstr("share a core"));
  EXPECT_THAT(cores.crowding(1, 9), HasSubstr("oversubscribed"));
}

}  // namespace
}  // namespace nbodymark::test
