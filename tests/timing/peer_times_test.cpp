// Each figure is worked out from the peer's definition and the virtual clock's rule.

#include "tests/timing/known_times.hpp"

namespace nbodymark::test {
namespace {

using testing::ElementsAre;

TEST_F(KnownTimes, OsuLatencyIsHalfATripOnTheSendersClocks) {
  EXPECT_THAT(printed_rows(2, "osu_latency -m 8:8 -i 100 -c -z"),
              ElementsAre("8 25.25 Pass 25.00 45.00 49.50"));
  ASSERT_TRUE(exits(run(4, "osu_multi_lat -m 8:8 -i 100 --output r.csv"), 0));
  expect_figures(rows("r.csv").at(0),
                 {{"t_min_us", 25.25}, {"t_max_us", 50.5}, {"t_avg_us", 37.875}});
  EXPECT_EQ(rows("r.csv").at(0)["options"], "pairs=2");
}

TEST_F(KnownTimes, OsuBandwidthCountsTheWindowThePairsAndTheDirections) {
  // The sender's only call that takes time is the reply's; in bibw, the window's ten receives.
  EXPECT_THAT(printed_rows(2, "osu_bw -m 505:505 -W 10 -z1,100"),
              ElementsAre("505 100.00 50.50 5050.00"));
  EXPECT_THAT(printed_rows(2, "osu_bibw -m 505:505 -W 10"), ElementsAre("505 20.00"));
  EXPECT_THAT(printed_rows(4, "osu_mbw_mr -m 303:303 -W 10 --output r.csv"),
              ElementsAre("303 80.00 264026.40"));
  expect_figures(rows("r.csv").at(0), {{"t_avg_us", 3.7875}, {"algbw_gbs", 0.08}});
  EXPECT_EQ(rows("r.csv").at(0)["options"], "pairs=2 window=10");
  EXPECT_EQ(printed_rows(2, "osu_mbw_mr -m 101:101 -V").at(0),
            "101 2.00 4.00 8.00 16.00 32.00 64.00 128.00 256.00");
}

TEST_F(KnownTimes, OsuCollectivesAverageOverRanksBeforeThePercentiles) {
  EXPECT_THAT(printed_rows(3, "osu_allreduce -m 8:8 -i 100 -f -z50"),
              ElementsAre("8 101.00 50.50 151.50 100 100.00"));
  EXPECT_THAT(printed_rows(3, "osu_barrier -f"), ElementsAre("2000.00 1000.00 3000.00 1000"));
  EXPECT_THAT(printed_rows(2, "osu_bcast -m 8192:16384 -f"),
              ElementsAre("8192 75.75 50.50 101.00 1000", "16384 75.75 50.50 101.00 100"));
}

TEST_F(KnownTimes, OneSidedCallsAreOnTheOriginsClock) {
  for (const auto& [command, row] :
       std::map<std::string, std::string>{{"osu_put_latency", "505 50.50"},
                                          {"osu_get_latency -s lock", "505 50.50"},
                                          {"osu_put_latency -s fence", "505 25.25"},
                                          {"osu_get_latency -s pscw", "505 25.25"},
                                          {"osu_acc_latency", "505 50.50"},
                                          {"osu_fop_latency -s pscw", "1 25.25"},
                                          {"osu_put_bw -W 10", "505 10.00"},
                                          {"osu_get_bw -W 10 -s fence", "505 10.00"},
                                          {"osu_put_bibw -W 10", "505 20.00"}})
    EXPECT_THAT(printed_rows(2, command + " -m 505:505 -i 100"), ElementsAre(row)) << command;
}

TEST_F(KnownTimes, ImbsOneSidedTimesAreOfOneTransferOrOfOneToEachRank) {
  const std::string flags = " -msgsize 1010 -iter 100 -npmin 3";
  EXPECT_THAT(printed_rows(2, "IMB-RMA Unidir_put" + flags),
              ElementsAre("1010 100 50.50 20.00", "1010 100 50.50 20.00"));
  // Under fences, and in both directions, the slower rank counts.
  EXPECT_THAT(printed_rows(2, "IMB-EXT Bidir_Get" + flags),
              ElementsAre("1010 100 101.00 10.00", "1010 100 101.00 10.00"));
  EXPECT_THAT(printed_rows(3, "IMB-RMA One_put_all All_put_all" + flags),
              ElementsAre("1010 100 101.00 10.00", "1010 100 101.00 303.00 202.00"));
}

TEST_F(KnownTimes, ImbWindowsGoByTheSlowestRank) {
  EXPECT_THAT(printed_rows(2, "IMB-MPI1 Uniband,Biband -msgsize 1010 -iter 100 -window_size 10"),
              ElementsAre("1010 100 10.00 9901", "1010 100 20.00 19802"));
}

TEST_F(KnownTimes, GroupsAreCutFromTheMappedOrder) {
  const std::string command = "IMB-MPI1 PingPong -msgsize 303 -iter 100 ";
  EXPECT_THAT(printed_rows(4, command + "-multi 0"),
              ElementsAre(testing::MatchesRegex("303 100 25.25 101.00 63.1[23] 3.00")));
  EXPECT_THAT(printed_rows(4, command + "-multi 1 -map 2x2 --output r.csv"),
              ElementsAre("Group #bytes #repetitions t[usec] Mbytes/sec", "0 303 100 75.75 4.00",
                          "1 303 100 101.00 3.00"));
  EXPECT_EQ(rows("r.csv").at(1)["options"], "map=2x2 groups=2 group=1");
  expect_figures(rows("r.csv").at(1), {{"t_min_us", 50.5}, {"ranks", 2}});
}

TEST_F(KnownTimes, ACallThatWorksAtItsStartOverlapsNothing) {
  const std::string plain = environment;
  // Each reading of the clock adds a tick to the pure time.
  environment = plain + " CLOCK_TICK_US=1";
  EXPECT_THAT(printed_rows(2, "osu_iallreduce -m 8:8 -i 100 --output r.csv").at(0),
              testing::EndsWith(" 76.75 0.00"));
  EXPECT_THAT(printed_rows(2, "IMB-NBC Iallreduce_pure -msgsize 8 -iter 100"),
              ElementsAre("8 100 51.50 102.00 76.75"));
  environment = plain + " CLOCK_TICK_US=10";
  EXPECT_THAT(printed_rows(2, "IMB-NBC Iallreduce -msgsize 8 -iter 100 --output r.csv").at(0),
              HasSubstr(" 111.00 "));
  expect_figures(rows("r.csv").at(0), {{"t_avg_us", 76.75}});
  EXPECT_EQ(rows("r.csv").at(0)["overlap_percent"], "0");
  EXPECT_EQ(rows("r.csv").at(1)["overlap_percent"], "") << "the clock is too coarse";
}

TEST_F(KnownTimes, NcclTestsBatchesBarriersAndSplits) {
  const auto time_of = [&](int ranks, const std::string& flags) {
    return words_of(
        printed_rows(ranks, "all_reduce_perf --transport mpi -b 505000 -e 505000 " + flags).at(0));
  };
  EXPECT_EQ(time_of(3, "-n 25 -m 4").at(5), "101.00");
  EXPECT_EQ(time_of(3, "-n 100 -z 1").at(5), "2101.00");
  EXPECT_EQ(time_of(3, "-n 100 -z 2").at(5), "101.00");
  EXPECT_EQ(time_of(3, "-n 25 -m 4 -z 3").at(5), "101.00");
  environment += " NCCL_TESTS_SPLIT=MOD2";
  const Words split = time_of(4, "-n 100");
  EXPECT_THAT(Words(split.begin() + 5, split.begin() + 8), ElementsAre("126.25", "4.00", "4.00"));
}

TEST_F(KnownTimes, TheLeastBandwidthHasATenthOfSlack) {
  const std::string command = "all_reduce_perf --transport mpi -b 303000 -e 303000 -n 100";
  const std::string plain = environment;
  environment = plain + " NCCL_TESTS_MIN_BW=4.4";
  EXPECT_THAT(run(3, command).out, HasSubstr("# Avg bus bandwidth    : 4 OK\n"));
  environment = plain + " NCCL_TESTS_MIN_BW=4.5";
  const Outcome outcome = run(3, command);
  EXPECT_TRUE(exits(outcome, 3, "NCCL_TESTS_MIN_BW"));
  EXPECT_THAT(outcome.out, HasSubstr("# Avg bus bandwidth    : 4 FAILED\n"));
}

}  // namespace
}  // namespace nbodymark::test
