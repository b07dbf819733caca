#include "nbodymark/diagnose/slow_copies.hpp"

#include <gtest/gtest.h>

namespace nbodymark::test {
namespace {

std::vector<SlowCopy> slow_among(const std::vector<std::vector<double>>& rates) {
  std::vector<CopyTrials> copies;
  for (const std::vector<double>& own : rates) copies.push_back({own});
  return find_slow_copies(copies);
}

TEST(SlowCopies, ACopyThatWasWrongSetsNoPace) {
  EXPECT_TRUE(find_slow_copies({{{50, 51}}, {{100, 101}, true}}).empty());
}

TEST(SlowCopies, OneThatIsSlowInEveryTrialIsFound) {
  const auto found = slow_among({{99, 100, 101}, {79, 80, 81}, {98, 100, 102}});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].index, 1U);
  EXPECT_EQ(found[0].rate, 80);
  EXPECT_EQ(found[0].baseline_rate, 100);
  EXPECT_EQ(slow_among({{50, 51}, {100, 101}}).size(), 1U);
}

TEST(SlowCopies, NoiseAndSmallGapsAreNot) {
  EXPECT_TRUE(slow_among({{99, 100, 101}, {94, 95, 96}, {98, 100, 102}}).empty());
  EXPECT_TRUE(slow_among({{70, 100, 101}, {70, 80, 100}, {75, 100, 102}}).empty());
  EXPECT_TRUE(slow_among({{1, 2}}).empty());
}

}  // namespace
}  // namespace nbodymark::test
