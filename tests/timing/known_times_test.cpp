// Each figure is worked out from the peer's definition and the virtual clock's rule.

#include "tests/timing/known_times.hpp"

namespace nbodymark::test {
namespace {

using testing::ElementsAre;

TEST_F(KnownTimes, PingPongIsHalfTheRoundTrip) {
  EXPECT_THAT(printed_rows(2, "nbodymark-sweep PingPong -b 1010 -e 1010 -iter 100 --output r.csv"),
              ElementsAre("1010 100 50.50 20.00"));
  expect_figures(rows("r.csv").at(0), {{"t_min_us", 25.25},
                                       {"t_max_us", 50.5},
                                       {"t_avg_us", 37.875},
                                       {"p50_us", 50.5},
                                       {"p99_us", 99},
                                       {"algbw_gbs", 1.010 / 37.875},
                                       {"busbw_gbs", 1.010 / 37.875}});
}

TEST_F(KnownTimes, PingPingIsAWholeExchange) {
  EXPECT_THAT(printed_rows(3, "nbodymark-sweep PingPing -b 1010 -e 1010 -iter 100"),
              ElementsAre("1010 100 101.00 10.00"));
}

TEST_F(KnownTimes, RingsCountTwoAndFourMessagesAtTheSlowestRank) {
  EXPECT_THAT(printed_rows(3,
                           "nbodymark-sweep Sendrecv Exchange Barrier -npmin 3 -b 1515 -e 1515 "
                           "-iter 100 --output r.csv"),
              ElementsAre("1515 100 50.50 151.50 101.00 20.00",
                          "1515 100 101.00 303.00 202.00 20.00", "100 1000.00 3000.00 2000.00"));
  const Rows all = rows("r.csv");
  expect_figures(all.at(0), {{"p50_us", 151.5}, {"p99_us", 297}, {"busbw_gbs", 0.015}});
  expect_figures(all.at(1), {{"algbw_gbs", 0.0075}, {"busbw_gbs", 0.015}});
  expect_figures(all.at(2), {{"p50_us", 3000}, {"algbw_gbs", 0}});
}

TEST_F(KnownTimes, CollectivesLeaveTheirBarriersOffTheClock) {
  const Words printed =
      printed_rows(3,
                   "nbodymark-sweep Allreduce Reduce Reduce_scatter Allgather Gather Scatter "
                   "Alltoall Bcast -npmin 3 -b 404 -e 404 -iter 100 --output r.csv");
  EXPECT_EQ(printed, Words(8, "404 100 50.50 151.50 101.00"));
  // Blocks in the total, and nccl-tests' bus factor.
  const std::map<std::string, std::pair<double, double>> shapes{
      {"allreduce", {1, 4.0 / 3}}, {"reduce", {1, 1}},       {"reduce_scatter", {3, 2.0 / 3}},
      {"allgather", {3, 2.0 / 3}}, {"gather", {3, 2.0 / 3}}, {"scatter", {3, 2.0 / 3}},
      {"alltoall", {3, 2.0 / 3}},  {"bcast", {1, 1}}};
  for (const Row& row : rows("r.csv")) {
    const auto [blocks, factor] = shapes.at(row["operation"]);
    expect_figures(row, {{"iterations", 100},
                         {"t_min_us", 50.5},
                         {"t_max_us", 151.5},
                         {"t_avg_us", 101},
                         {"p50_us", 151.5},
                         {"p99_us", 297},
                         {"total_bytes", 404 * blocks},
                         {"algbw_gbs", 0.004 * blocks},
                         {"busbw_gbs", 0.004 * blocks * factor}});
  }
}

TEST_F(KnownTimes, TheNcclTableCombinesRanksAsAsked) {
  const std::string command = "nbodymark-allreduce --format nccl -b 303000 -e 303000 -n 100 -a ";
  for (const auto& [average, half] :
       std::map<std::string, std::string>{{"0", "50.50 6.00 8.00 0"},
                                          {"1", "101.00 3.00 4.00 0"},
                                          {"2", "50.50 6.00 8.00 0"},
                                          {"3", "151.50 2.00 2.67 0"}}) {
    EXPECT_THAT(printed_rows(3, command + average),
                ElementsAre(fmt::format("303000 75750 float sum -1 {0} {0}", half)));
  }
  EXPECT_THAT(run(3, command + "1 --output r.csv").out, HasSubstr("# Avg bus bandwidth    : 4 \n"));
  EXPECT_EQ(distinct(rows("r.csv"), "p50_us"), Texts{""});
}

TEST_F(KnownTimes, AStepIsAllItsCalls) {
  write("model", "64\n64\n64\n64\n");
  EXPECT_THAT(printed_rows(3, "nbodymark-allreduce --tensors model --fusion 0 -n 25 -npmin 3"),
              ElementsAre("3 float sum 0 4 25 0.404 0.606 0"));
}

TEST_F(KnownTimes, APairIsItsMedianCall) {
  const Words printed = printed_rows(3, "nbodymark-sweep --pairs -b 8 -e 8 -n 100 --output r.csv");
  EXPECT_THAT(printed, testing::Contains(testing::EndsWith(" - 50.50 75.75")));
  for (const Row& row : rows("r.csv")) {
    const double low = row["host_a"].back() - '0' + 1;
    const double high = row["host_b"].back() - '0' + 1;
    expect_figures(row, {{"t_min_us", 25.25 * low},
                         {"t_max_us", 25.25 * high},
                         {"t_avg_us", 25.25 * (low + high) / 2}});
  }
}

TEST_F(KnownTimes, TheDriverTakesTheSlowestRankAndCountsEveryEvaluation) {
  const Words printed = printed_rows(
      2, "nbodymark --backend mpi --kernel exact --threads 1 -N 101 --steps 25 --trials 1");
  EXPECT_THAT(printed, testing::Contains(HasSubstr("4.040e-04 1.000e+08")));
  expect_figures(rows().at(0), {{"seconds", 0.0101},
                                {"seconds_per_step", 0.000404},
                                {"interactions_per_second", 4 * 101 * 100 / 0.000404},
                                {"comm_seconds", 0.007575}});
}

TEST_F(KnownTimes, LeapfrogCountsOneEvaluationAStep) {
  environment += " CLOCK_TICK_US=500000";
  ASSERT_TRUE(exits(
      run(0, "nbodymark --backend cpu --integrator leapfrog -N 101 --steps 10 --trials 1"), 0));
  expect_figures(rows().at(0), {{"seconds", 0.5}, {"interactions_per_second", 101 * 100 / 0.05}});
}

}  // namespace
}  // namespace nbodymark::test
