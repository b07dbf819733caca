#include "src/report/compare/verdict.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>

#include "nbodymark/stats/median.hpp"
#include "nbodymark/stats/rank_test.hpp"

namespace nbodymark::test {
namespace {

std::vector<double> counting(int count, double first) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(Statistics, MedianIntervalsMatchTheSignTestsTable) {
  for (const auto& [count, lowest] :
       {std::pair{5, 1}, {8, 1}, {9, 2}, {15, 4}, {20, 6}, {100, 40}}) {
    const Interval interval = median_interval(counting(count, 1)).value();
    EXPECT_EQ(interval.low, lowest) << count;
    EXPECT_EQ(interval.high, count + 1 - lowest);
  }
  EXPECT_FALSE(median_interval(counting(4, 1)));
}

TEST(Statistics, TheRankTestMatchesACountOfAllArrangements) {
  const std::vector<double> a{1, 2, 5, 8};
  const std::vector<double> b{3, 4, 6, 7, 9, 10};
  std::array<int, 10> in_a{0, 0, 0, 0, 0, 0, 1, 1, 1, 1};
  int as_low = 0;
  do {
    as_low +=
        std::inner_product(in_a.begin(), in_a.end(), counting(10, 1).begin(), 0.0) <= 1 + 2 + 5 + 8
            ? 1
            : 0;
  } while (std::ranges::next_permutation(in_a).found);
  EXPECT_DOUBLE_EQ(chance_of_lying_below(a, b), as_low / 210.0);
  EXPECT_EQ(two_sided_p(a, a), 1);
  EXPECT_DOUBLE_EQ(two_sided_p(counting(5, 1), counting(5, 6)), 2 / 252.0);
  // U = 4050 of 10,000 pairs, which is 2.32 standard deviations.
  EXPECT_NEAR(two_sided_p(counting(100, 0), counting(100, 10)), 0.0203, 2e-4);
  EXPECT_EQ(holm_adjusted({0.25, 0.0625, 0.1875}), (std::vector{0.375, 0.1875, 0.375}));
}

/// The share of 400 comparisons of 12 cases in which any case gets that word.
double share_with(std::initializer_list<std::string_view> words, int launches, int trials,
                  double launch_noise, double last_factor) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::normal_distribution<double> noise;
  int found = 0;
  for (int comparison = 0; comparison < 400; ++comparison) {
    std::deque<ResultCase> cases(24);
    for (ResultCase& item : cases) {
      for (int launch = 0; launch < launches; ++launch) {
        const double centre =
            (&item == &cases.back() ? last_factor : 1) * (1 + launch_noise * noise(random));
        for (int trial = 0; trial < trials; ++trial)
          item.values.push_back(centre * (1 + 0.02 * noise(random)));
        item.launches.insert(item.launches.end(), trials, launch);
      }
    }
    std::vector<CasePair> pairs;
    for (std::size_t at = 0; at < cases.size(); at += 2)
      pairs.push_back({&cases[at], &cases[at + 1], false});
    found += std::ranges::any_of(judge(pairs), [&](const Verdict& verdict) {
      return std::ranges::count(words, verdict.word) > 0;
    });
  }
  return found / 400.0;
}

TEST(Verdicts, FalseAlarmsStayUnderFivePercent) {
  EXPECT_LE(share_with({"faster", "slower"}, 1, 10, 0, 1), 0.05);
  EXPECT_LE(share_with({"faster", "slower"}, 1, 5, 0, 1), 0.05);
  EXPECT_LE(share_with({"faster", "slower"}, 8, 10, 0.05, 1), 0.05);
}

TEST(Verdicts, ATenPercentSlowDownIsCaught) {
  EXPECT_GE(share_with({"slower"}, 1, 10, 0, 1.1), 0.99);
  EXPECT_GE(share_with({"slower"}, 1, 5, 0, 1.1), 0.99);
  EXPECT_GE(share_with({"slower"}, 10, 5, 0.02, 1.1), 0.99);
}

}  // namespace
}  // namespace nbodymark::test
