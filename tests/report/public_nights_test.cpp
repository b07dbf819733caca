// Replays the gate on 748 nightly runs of FEniCS on CSD3, each against the 20 before it.

#include <fmt/format.h>

#include "nbodymark/report/comparison.hpp"
#include "nbodymark/stats/median.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

/// The time of each case, which the column `ranks` numbers.
using Night = std::map<std::string, double>;
constexpr std::size_t kHistory = 20;

class ExternalNights : public SharedData {
 protected:
  void read_nights() {
    std::string last;
    for (const Row& row : parse_csv(read(data("nightly/fenics-csd3.csv")))) {
      if (std::exchange(last, row["run_id"]) != row["run_id"]) nights.emplace_back();
      nights.back()[row["ranks"]] = row.number("t_avg_us");
    }
  }

  /// The cases that fail on that night, after the last `slowed` nights were made 1.5 times slower.
  Texts failures(std::size_t tonight, std::size_t slowed) const {
    std::array<std::string, 2> texts;
    texts.fill("operation,bytes,ranks,t_avg_us,run_id\n");
    for (std::size_t at = tonight - kHistory; at <= tonight; ++at) {
      for (const auto& [name, time] : nights[at])
        texts.at(at / tonight) +=
            fmt::format("bcast,8,{},{},n{}\n", name, time * (at + slowed > tonight ? 1.5 : 1), at);
    }
    write("old.csv", texts[0]);
    write("new.csv", texts[1]);
    Selection selection{{path("old.csv"), path("new.csv")}};
    ComparisonOptions options{.fail_above_percent = 20, .allows_missing = true};
    options.choose_sides(selection);
    Messages messages;
    const Document document =
        compare(load(selection, options.columns(), messages), options, {Format::csv}, messages);
    Texts failed = distinct(
        where(parse_csv(print_document(document, {Format::csv})), "fails", "slow"), "ranks");
    EXPECT_EQ(document.passed, failed.empty());
    return failed;
  }

  /// Whether some case is 15% slower in the five nights from this one than in the history's first
  /// five.
  [[nodiscard]] bool has_real_regression(std::size_t tonight) const {
    const auto level = [&](const std::string& name, std::size_t from) {
      std::vector<double> times;
      for (std::size_t at = from; at < nights.size() && times.size() < 5; ++at) {
        if (nights[at].contains(name)) times.push_back(nights[at].at(name));
      }
      return median(times);
    };
    return std::ranges::any_of(nights[tonight], [&](const auto& one) {
      return level(one.first, tonight) > 1.15 * level(one.first, tonight - kHistory);
    });
  }

  std::vector<Night> nights;
};

TEST_F(ExternalNights, TheGateMeetsItsTargets) {
  read_nights();
  ASSERT_EQ(nights.size(), 748U);
  double steady = 0;
  double alarms = 0;
  double cases = 0;
  double caught = 0;
  double still_failing = 0;
  for (std::size_t tonight = kHistory; tonight < nights.size(); ++tonight) {
    if (!has_real_regression(tonight)) {
      ++steady;
      alarms += failures(tonight, 0).empty() ? 0 : 1;
    }
    cases += static_cast<double>(nights[tonight].size());
    caught += static_cast<double>(failures(tonight, 1).size());
    still_failing += static_cast<double>(failures(tonight, 7).size());
  }
  fmt::print("false alarms {} of {}; caught {:.1f}%, and on the seventh night {:.1f}%\n", alarms,
             steady, 100 * caught / cases, 100 * still_failing / cases);
  EXPECT_LE(alarms / steady, 0.075);
  EXPECT_GE(caught / cases, 0.90);
  EXPECT_GE(still_failing / cases, 0.85);
}

}  // namespace
}  // namespace nbodymark::test
