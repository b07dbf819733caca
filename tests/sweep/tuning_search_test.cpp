// The judging of --guidelines and --tune, on made-up timings.

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "src/tune/search.hpp"

namespace nbodymark {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::size_t kSizes = 20;
constexpr double kAlpha = kFamilyAlpha / kSizes;
constexpr std::size_t kA = kFirstCandidate;
constexpr std::size_t kB = kFirstCandidate + 1;

/// How much longer than usual a candidate takes.
using Slowness = std::function<double(TuningStage, Entry)>;

/// Times grow with the size. Each round drifts as a whole, and one turn in twenty is interrupted.
TimeRounds made_up(const Slowness& slowness, double spread, unsigned seed = 1) {
  return [=, random = std::mt19937(seed)](TuningStage stage,
                                          const std::vector<Entry>& entries) mutable {
    std::lognormal_distribution<double> noise(0, spread);
    std::vector<Times> times(entries.size());
    for (int round = 0; round < (stage == TuningStage::confirm ? kConfirmingRounds : 9); ++round) {
      const double drift = std::pow(noise(random), 3);
      for (std::size_t at = 0; at < entries.size(); ++at) {
        const double us = (10 + static_cast<double>(entries[at].size)) * drift * noise(random) *
                          slowness(stage, entries[at]) * (random() % 20 == 0 ? 50 : 1);
        times[at].typical_us.push_back(us);
        times[at].mean_us.push_back(us);
      }
    }
    return times;
  };
}

double alike(TuningStage /*stage*/, Entry /*entry*/) { return 1; }

GuidelineField guideline_field() {
  GuidelineField field{{}, 3, 4};
  for (std::size_t size = 0; size < kSizes; ++size) field.elements.push_back(1U << size);
  return field;
}

TuningField tuning_field() {
  return {kSizes, 8, [](std::size_t) { return true; }};
}

using Found = std::array<std::size_t, 3>;  // candidate, first, last

std::vector<Found> ranges_of(const TimeRounds& time_rounds,
                             const TuningField& field = tuning_field()) {
  std::vector<Found> found;
  for (const Range& range : find_ranges(time_rounds, field, kAlpha).ranges)
    found.push_back({range.candidate, range.first, range.last});
  return found;
}

TEST(Judging, TheSignTestIsTheBinomialTail) {
  EXPECT_DOUBLE_EQ(sign_test_p(9, 10), 11.0 / 1024);
  EXPECT_DOUBLE_EQ(sign_test_p(16, 31), 0.5);
  EXPECT_DOUBLE_EQ(sign_test_p(0, 31), 1);
}

TEST(Judging, NoiseAloneGivesAFindingInAtMostOneRunOfTwenty) {
  constexpr unsigned kRuns = 200;
  for (const double spread : {0.03, 0.2, 1.0}) {
    unsigned violations = 0;
    unsigned winners = 0;
    for (unsigned seed = 0; seed < kRuns; ++seed) {
      const TimeRounds time_rounds = made_up(alike, spread, seed);
      const GuidelineOutcome checked = find_violations(time_rounds, guideline_field(), kAlpha);
      violations += checked.violations.empty() && checked.control_wins.empty() ? 0 : 1;
      const TuningOutcome tuned = find_ranges(time_rounds, tuning_field(), kAlpha);
      winners += tuned.ranges.empty() && tuned.control_wins.empty() ? 0 : 1;
    }
    EXPECT_LE(violations, kRuns / 20) << spread;
    EXPECT_LE(winners, kRuns / 20) << spread;
    RecordProperty("spread " + std::to_string(spread),
                   std::to_string(violations) + " and " + std::to_string(winners));
  }
}

TEST(Judging, AControlThatIsReallyFasterIsReportedAndRaisesTheBar) {
  const TimeRounds time_rounds =
      made_up([](TuningStage,
                 Entry entry) { return entry.size == 4 && entry.candidate == kDefault ? 2 : 1; },
              0.01);
  const TuningOutcome outcome = find_ranges(time_rounds, tuning_field(), kAlpha);
  EXPECT_THAT(outcome.control_wins, ElementsAre(4));
  EXPECT_THAT(outcome.ranges, IsEmpty());
}

TEST(Judging, ADelayAtOneSizeLosesToReplacementsHalvesAndTheNextSize) {
  const TimeRounds time_rounds = made_up(
      [](TuningStage, Entry entry) {
        return entry.size == 7 && entry.candidate < kFirstCandidate ? 3 : 1;
      },
      0.05);
  std::vector<Entry> winners;
  for (const Violation& found :
       find_violations(time_rounds, guideline_field(), kAlpha).violations) {
    EXPECT_EQ(found.size, 7U);
    EXPECT_NEAR(found.gain, 3, 0.6);
    winners.push_back(found.winner);
  }
  EXPECT_THAT(winners, testing::UnorderedElementsAre(Entry{2, 7}, Entry{3, 7}, Entry{4, 7},
                                                     Entry{5, 7}, Entry{kDefault, 8}));
}

TEST(Judging, ASplitThatTheSmallerSizesPromiseMustWinWhenItIsRun) {
  constexpr std::size_t kInEight = 7;
  for (const bool keeps_promise : {true, false}) {
    const TimeRounds time_rounds = made_up(
        [&](TuningStage, Entry entry) {
          if (entry.candidate == kInEight && keeps_promise) return 8;
          return entry.size >= 17 ? 100 : 1;
        },
        0.01);
    std::vector<Entry> winners;
    for (const Violation& found :
         find_violations(time_rounds, guideline_field(), kAlpha).violations)
      winners.push_back(found.winner);
    EXPECT_EQ(winners, (keeps_promise ? std::vector<Entry>{{kInEight, 19}} : std::vector<Entry>{}));
  }
}

TEST(Judging, OneWideRangeBeatsSeveralThatGainLittleMore) {
  const auto slowness = [](TuningStage, Entry entry) {
    if (entry.size < 5 || entry.size > 12) return 1.0;
    if (entry.candidate == kA) return entry.size == 8 ? 1.0 : 0.5;
    return entry.candidate == kB && entry.size % 3 == 0 ? 0.45 : 1.0;
  };
  EXPECT_THAT(ranges_of(made_up(slowness, 0.005)), ElementsAre(Found{kA, 5, 12}));
}

TEST(Judging, ARangeStopsAtASizeWhereItLosesAndAtOneThatIsNotEligible) {
  const auto slowness = [](TuningStage, Entry entry) {
    if (entry.candidate == kB) return 0.1;
    return entry.candidate != kA ? 1.0 : (entry.size == 8 ? 1.15 : 0.5);
  };
  TuningField field = tuning_field();
  field.is_eligible = [](std::size_t candidate) { return candidate != kB; };
  EXPECT_THAT(ranges_of(made_up(slowness, 0.01), field),
              ElementsAre(Found{kA, 0, 7}, Found{kA, 9, 19}));
  field.has_ranges = false;
  EXPECT_THAT(ranges_of(made_up(slowness, 0.01), field), IsEmpty());
  field.is_eligible = [](std::size_t) { return true; };
  EXPECT_THAT(ranges_of(made_up(slowness, 0.01), field), ElementsAre(Found{kB, 0, 19}));
}

TEST(Judging, TheDefaultIsKeptAgainstASmallGainLuckAndStalls) {
  const auto at = [](double screened, double later) {
    return made_up(
        [=](TuningStage stage, Entry entry) {
          return entry.candidate != kA ? 1 : (stage == TuningStage::screen ? screened : later);
        },
        0.005);
  };
  EXPECT_THAT(ranges_of(at(0.95, 0.95)), IsEmpty());
  EXPECT_THAT(ranges_of(at(0.5, 1)), IsEmpty());
  const TimeRounds stalling = [fast = at(0.5, 0.5)](TuningStage stage,
                                                    const std::vector<Entry>& entries) {
    std::vector<Times> times = fast(stage, entries);
    for (std::size_t alternative = kFirstCandidate; alternative < times.size(); ++alternative) {
      for (double& us : times[alternative].mean_us) us *= 4;
    }
    return times;
  };
  EXPECT_THAT(ranges_of(stalling), IsEmpty());
}

TEST(Judging, ARuleStopsWhereItLosesOnNewPages) {
  const TimeRounds time_rounds = made_up(
      [](TuningStage stage, Entry entry) {
        return entry.candidate != kA ? 1
                                     : (stage == TuningStage::cold && entry.size < 16 ? 1.5 : 0.5);
      },
      0.01);
  TuningField field = tuning_field();
  field.first_cold = 12;
  EXPECT_THAT(ranges_of(time_rounds, field), ElementsAre(Found{kA, 0, 11}, Found{kA, 16, 19}));
}

TEST(Judging, NoRangeBridgesSizesThatLieFarApart) {
  TuningField field = tuning_field();
  field.after_gaps = {5};
  const TimeRounds time_rounds =
      made_up([](TuningStage, Entry entry) { return entry.candidate == kA ? 0.5 : 1; }, 0.01);
  EXPECT_THAT(ranges_of(time_rounds, field), ElementsAre(Found{kA, 0, 4}, Found{kA, 5, 19}));
}

TEST(Judging, TheGainIsFromTimingsThatChoseNothing) {
  const TimeRounds time_rounds = made_up(
      [](TuningStage stage, Entry entry) {
        return entry.candidate != kA ? 1 : (stage == TuningStage::gain ? 0.8 : 0.25);
      },
      0.001);
  EXPECT_THAT(
      find_ranges(time_rounds, tuning_field(), kAlpha).ranges.at(0).gains,
      testing::AllOf(testing::SizeIs(kSizes), testing::Each(testing::DoubleNear(1.25, 0.02))));
}

TEST(Judging, AFallbackThatLosesCountsOnlyWhereNoRuleIs) {
  TuningField field = tuning_field();
  field.fallback = kB;
  const TimeRounds time_rounds = made_up(
      [](TuningStage, Entry entry) {
        if (entry.candidate == kA) return entry.size < 10 ? 0.5 : 1.0;
        return entry.candidate == kB && entry.size % 12 == 3 ? 2.0 : 1.0;
      },
      0.01);
  EXPECT_EQ(find_ranges(time_rounds, field, kAlpha).fallback_loss, 15U);
}

}  // namespace
}  // namespace nbodymark
