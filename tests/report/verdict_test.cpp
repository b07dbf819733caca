#include "src/report/compare/verdict.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "nbodymark/stats/change_points.hpp"
#include "nbodymark/stats/median.hpp"
#include "nbodymark/stats/rank_test.hpp"
#include "nbodymark/stats/student.hpp"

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
  EXPECT_DOUBLE_EQ(one_sided_p(a, b), as_low / 210.0);
  EXPECT_EQ(two_sided_p(a, a), 1);
  EXPECT_DOUBLE_EQ(two_sided_p(counting(5, 1), counting(5, 6)), 2 / 252.0);
  // U = 4050 of 10,000 pairs, which is 2.32 standard deviations.
  EXPECT_NEAR(two_sided_p(counting(100, 0), counting(100, 10)), 0.0203, 2e-4);
  EXPECT_EQ(holm_adjusted({0.25, 0.0625, 0.1875}), (std::vector{0.375, 0.1875, 0.375}));
}

TEST(Statistics, StudentsQuantilesMatchTheTable) {
  for (const auto& [degrees, quantile] :
       {std::pair{1, 12.706}, {2, 4.303}, {4, 2.776}, {19, 2.093}})
    EXPECT_NEAR(student_quantile(0.05, degrees), quantile, 1e-3) << degrees;
  EXPECT_NEAR(student_quantile(0.001, 19), 3.883, 1e-3);
}

TEST(Statistics, TheRatiosIntervalDropsAsManyAsTheTableOfU) {
  // With five a side the critical U at 5% is 2. The ratios begin 10/5, 11/5, 12/5, and end 12,
  // 13, 14.
  const Interval interval = ratio_interval(counting(5, 1), counting(5, 10), 0.05);
  EXPECT_EQ(interval.low, 12.0 / 5);
  EXPECT_EQ(interval.high, 12);
}

TEST(Statistics, NoiseAloneSeldomChangesALevel) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::lognormal_distribution<double> noise(0, 0.1);
  int marked = 0;
  int found = 0;
  for (int series = 0; series < 500; ++series) {
    std::vector<double> values(40);
    for (double& value : values) value = noise(random);
    marked += change_points(values).empty() ? 0 : 1;
    for (double& value : std::span(values).subspan(25)) value *= 2;
    found += change_points(values) == std::vector<std::size_t>{25} ? 1 : 0;
  }
  EXPECT_LE(marked, 5);
  EXPECT_GE(found, 475);
}

struct Experiment {
  int launches;
  int trials;
  double launch_noise;
  double last_factor;
  int new_launches = launches;
};

/// Each of 12 cases.
std::vector<std::vector<Verdict>> comparisons(const Experiment& experiment, int count) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::normal_distribution<double> noise;
  std::vector<std::vector<Verdict>> all;
  for (int comparison = 0; comparison < count; ++comparison) {
    DataColumn values;
    DataColumn runs;
    RowIndex row = 0;
    std::array<Rows, 24> rows;
    std::vector<ResultCase> cases;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const int launches = at % 2 == 0 ? experiment.launches : experiment.new_launches;
      for (int launch = 0; launch < launches; ++launch) {
        const double centre = (at + 1 == rows.size() ? experiment.last_factor : 1) *
                              (1 + experiment.launch_noise * noise(random));
        for (int trial = 0; trial < experiment.trials; ++trial, ++row) {
          values.set(row, centre * (1 + 0.02 * noise(random)));
          runs.set(row, std::to_string(launch));
          rows.at(at).push_back(row);
        }
      }
      cases.push_back(
          {{&values, &runs, rows.at(at)}, 1, static_cast<RowIndex>(rows.at(at).size())});
    }
    std::vector<CasePair> pairs;
    for (std::size_t at = 0; at < cases.size(); at += 2)
      pairs.push_back({&cases[at], &cases[at + 1], false});
    all.push_back(judge(pairs));
  }
  return all;
}

/// The share of the comparisons in which any case gets that word.
double share_with(std::initializer_list<Change> words, const Experiment& experiment,
                  int count = 400) {
  const auto has_word = [&](const Verdict& verdict) {
    return std::ranges::count(words, verdict.change) > 0;
  };
  const auto found = std::ranges::count_if(
      comparisons(experiment, count),
      [&](const auto& verdicts) { return std::ranges::any_of(verdicts, has_word); });
  return static_cast<double>(found) / count;
}

TEST(Verdicts, FalseAlarmsStayUnderFivePercent) {
  for (const Experiment& experiment : {Experiment{1, 10, 0, 1},
                                       {1, 5, 0, 1},
                                       {8, 10, 0.05, 1},
                                       {20, 10, 0.05, 1, 1},
                                       {5, 10, 0.05, 1, 1}})
    EXPECT_LE(share_with({Change::faster, Change::slower}, experiment), 0.05)
        << experiment.launches;
}

TEST(Verdicts, ATenPercentSlowDownIsCaught) {
  EXPECT_GE(share_with({Change::slower}, {1, 10, 0, 1.1}), 0.99);
  EXPECT_GE(share_with({Change::slower}, {1, 5, 0, 1.1}), 0.99);
  EXPECT_GE(share_with({Change::slower}, {10, 5, 0.02, 1.1}), 0.99);
}

TEST(Verdicts, OneSampleIsNeverTheSame) {
  EXPECT_EQ(share_with({Change::same}, {1, 1, 0, 1}), 0);
  EXPECT_EQ(share_with({Change::same}, {20, 1, 0, 1, 1}), 0);
  EXPECT_GT(share_with({Change::same}, {10, 5, 0, 1}), 0.99);
}

TEST(Verdicts, NoneContradictsItsIntervalOrItsP) {
  for (const Experiment& experiment :
       {Experiment{1, 5, 0.04, 1.1}, {2, 5, 0.04, 1.1}, {8, 2, 0.04, 1.1}, {8, 2, 0.02, 1.2, 1}}) {
    for (const auto& verdicts : comparisons(experiment, 50)) {
      for (const Verdict& verdict : verdicts) {
        const auto [low, high] = verdict.interval.value();
        ASSERT_TRUE(low <= verdict.speedup && verdict.speedup <= high);
        ASSERT_EQ(verdict.change == Change::slower, high < 1);
        ASSERT_EQ(verdict.change == Change::faster, low > 1);
        ASSERT_EQ(verdict.change == Change::unknown, verdict.runs_needed.has_value());
        ASSERT_TRUE(!verdict.p || (*verdict.p <= 0.05) == (high < 1 || low > 1));
      }
    }
  }
}

TEST(Verdicts, TheLaunchesAskedForDecideAboutHalfTheTime) {
  std::vector<double> asked;
  for (const auto& verdicts : comparisons({8, 3, 0.08, 1.08}, 100))
    asked.push_back(verdicts.back().runs_needed.value_or(8));
  const double decided =
      share_with({Change::slower}, {static_cast<int>(median(asked)), 3, 0.08, 1.08}, 100);
  EXPECT_GT(decided, 0.35);
  EXPECT_LT(decided, 0.8);
}

}  // namespace
}  // namespace nbodymark::test
