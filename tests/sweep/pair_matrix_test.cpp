#include "nbodymark/diagnose/pair_matrix.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <set>

#include "nbodymark/sweep/endpoints.hpp"

namespace nbodymark::test {
namespace {

TEST(Tournament, HoldsEveryPairOnceInRoundsOfDisjointPairs) {
  for (const int ends : {2, 3, 4, 5, 22, 383, 384}) {
    std::set<EndPair> met;
    ASSERT_LE(tournament_rounds(ends), ends);
    for (int round = 0; round < tournament_rounds(ends); ++round) {
      std::set<int> busy;
      for (const auto& [a, b] : tournament_round(ends, round)) {
        ASSERT_TRUE(0 <= a && a < b && b < ends);
        ASSERT_TRUE(busy.insert(a).second && busy.insert(b).second && met.emplace(a, b).second);
      }
    }
    EXPECT_EQ(std::ssize(met), ends * (ends - 1) / 2);
  }
}

/// Healthy pairs take 100 to 130 µs, and those that `is_slow` picks twice that.
PairVerdict verdict_on(int ends, const std::function<bool(int, int)>& is_slow,
                       std::size_t bytes = 1 << 20) {
  PairMatrix matrix(ends, bytes);
  for (int a = 0; a < ends; ++a) {
    for (int b = a + 1; b < ends; ++b)
      matrix.add({a, b}, (100.0 + 10 * ((a + b) % 4)) * (is_slow(a, b) ? 2 : 1));
  }
  return matrix.blame(matrix.slow_pairs());
}

TEST(PairVerdict, TellsAHostFromALink) {
  for (const int ends : {3, 4, 16}) {
    const PairVerdict host = verdict_on(ends, [](int a, int b) { return a == 2 || b == 2; });
    EXPECT_EQ(host.slow_ends, std::vector{2});
    EXPECT_TRUE(host.slow_links.empty());
    const PairVerdict link = verdict_on(ends, [](int a, int b) { return a == 0 && b == 2; });
    EXPECT_TRUE(link.slow_ends.empty());
    EXPECT_EQ(link.slow_links, (std::vector<EndPair>{{0, 2}}));
  }
  const PairVerdict both =
      verdict_on(16, [](int a, int b) { return a == 0 || b == 15 || (a == 3 && b == 7); });
  EXPECT_EQ(both.slow_ends, (std::vector{0, 15}));
  EXPECT_EQ(both.slow_links, (std::vector<EndPair>{{3, 7}}));
}

TEST(PairVerdict, IsQuietOnNoiseAndOnTheLatencyOfASecondSwitch) {
  for (const PairVerdict& verdict :
       {verdict_on(16, [](int, int) { return false; }),
        verdict_on(16, [](int a, int b) { return a / 8 != b / 8; }, 8)}) {
    EXPECT_TRUE(verdict.slow_ends.empty());
    EXPECT_TRUE(verdict.slow_links.empty());
  }
}

}  // namespace
}  // namespace nbodymark::test
