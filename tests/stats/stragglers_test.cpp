#include "nbodymark/stats/stragglers.hpp"

#include <gtest/gtest.h>

namespace nbodymark::test {
namespace {

TEST(Stragglers, OneThatIsSlowInEveryTrialIsFound) {
  const auto found = find_stragglers({{99, 100, 101}, {79, 80, 81}, {98, 100, 102}});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].index, 1U);
  EXPECT_EQ(found[0].rate, 80);
  EXPECT_EQ(found[0].usual_rate, 100);
  EXPECT_EQ(find_stragglers({{50, 51}, {100, 101}}).size(), 1U);
}

TEST(Stragglers, NoiseAndSmallGapsAreNot) {
  EXPECT_TRUE(find_stragglers({{99, 100, 101}, {94, 95, 96}, {98, 100, 102}}).empty());
  EXPECT_TRUE(find_stragglers({{70, 100, 101}, {70, 80, 100}, {75, 100, 102}}).empty());
  EXPECT_TRUE(find_stragglers({{1, 2}}).empty());
}

}  // namespace
}  // namespace nbodymark::test
