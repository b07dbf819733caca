#include <fmt/format.h>

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

/// A run on 2 ranks that computes for 8 s, and in which each rank sends 1,000 messages of 1 MB.
class WhatIf : public Scratch {
 protected:
  WhatIf() {
    write_sweep("here.csv", 2000);
    write_sweep("slower.csv", 6000);
  }

  void write_sweep(const std::string& file, double microseconds, double poll_us = 0.1) const {
    write(file, fmt::format("operation,transport,ranks,bytes,t_avg_us,status\n"
                            "sendrecv,mpi,2,1000000,{},ok\npoll,mpi,2,0,{},ok\n",
                            microseconds, poll_us));
  }

  void write_run(double runtime, const std::string& calls = "", int more_calls = 0,
                 double overlap = 0) const {
    write("app.csv",
          fmt::format("application,ranks,hosts,runtime,mpi_seconds,busiest_seconds,busiest_rank,"
                      "calls,status,run_id\napp,2,1,{},{},8,0,{},unchecked,one\n",
                      runtime, runtime - 8, 2000 + more_calls));
    write("app.calls.csv",
          fmt::format(
              "run_id,function,ranks,bytes,calls,seconds,total_bytes,remote_calls,overlap_seconds\n"
              "one,MPI_Isend,2,1000000,2000,4,2000000000,2000,{}\n{}",
              overlap, calls));
  }

  [[nodiscard]] Outcome what_if(const std::string& from, const std::string& to) const {
    return run(0, fmt::format("nbodymark-report whatif app.csv --from {} --to {} --csv", from, to));
  }
  [[nodiscard]] Row predicted(const std::string& to, const std::string& from = "here.csv") const {
    const Outcome outcome = what_if(from, to);
    EXPECT_TRUE(exits(outcome, 0));
    return parse_csv(outcome.out).at(0);
  }
};

TEST_F(WhatIf, PricesTheCallsOnTheOtherNetwork) {
  write_run(10);
  const Row row = predicted("slower.csv");
  EXPECT_NEAR(row.number("predict"), 8 + 6, 1e-9);
  EXPECT_LT(row.number("low"), 14);
  EXPECT_GT(row.number("high"), 14);
  EXPECT_EQ(row["doubts"], "");
  EXPECT_THAT(run(0, "nbodymark-report whatif app.csv --from here.csv --to slower.csv").out,
              testing::StartsWith("app would take 14 s ("));
}

TEST_F(WhatIf, TheSameNetworkGivesTheSameRuntime) {
  for (const double runtime : {8.5, 10.0, 30.0}) {
    write_run(runtime);
    EXPECT_NEAR(predicted("here.csv").number("predict"), runtime, 1e-9);
  }
}

TEST_F(WhatIf, SaysWhatMakesItUnsure) {
  write_sweep("slow-polls.csv", 2000, 1.1);
  write_run(11, "one,MPI_Testany,0,0,20000000,2,0,0,0\n", 20'000'000);
  EXPECT_NEAR(predicted("slow-polls.csv").number("predict"), 8 + 2 + 11, 1e-9);
  EXPECT_THAT(predicted("slow-polls.csv")["doubts"], HasSubstr("polls"));

  write_run(8, "", 0, 12);
  const Row overlapped = predicted("slower.csv");
  EXPECT_THAT(overlapped["doubts"], HasSubstr("overlap"));
  EXPECT_LE(overlapped.number("low"), 8);
  EXPECT_GE(overlapped.number("high"), 8 + 4);

  write_sweep("fast.csv", 2);
  write_run(12);
  EXPECT_THAT(predicted("slower.csv", "fast.csv")["doubts"], HasSubstr("imbalance"));

  write_run(20);
  const Row unexplained = predicted("slower.csv");
  EXPECT_THAT(unexplained["doubts"], HasSubstr("times as long as here.csv says"));
  EXPECT_LE(unexplained.number("low"), 20 + 4);
}

TEST_F(WhatIf, RefusesEvidenceThatIsMissingOrWrong) {
  write_run(10, "one,MPI_Alltoall,2,64,10,1,640,10,0\n", 10);
  EXPECT_TRUE(exits(what_if("here.csv", "slower.csv"), 2, "no times of alltoall"));
  write_run(10, "", 10);
  EXPECT_TRUE(exits(what_if("here.csv", "slower.csv"), 2, "2000 of the 2010 calls"));
  write_run(10);
  write("wrong.csv", read("here.csv") + "sendrecv,mpi,2,8,1,wrong\n");
  EXPECT_TRUE(exits(what_if("here.csv", "wrong.csv"), 2, "wrong data"));
  write("small.csv", "operation,transport,ranks,bytes,t_avg_us,status\nsendrecv,mpi,2,64,9,ok\n");
  EXPECT_TRUE(exits(what_if("here.csv", "small.csv"), 2, "near 1000000 bytes"));
  write_sweep("far-slower.csv", 60'000);
  EXPECT_TRUE(exits(what_if("far-slower.csv", "here.csv"), 2, "swapped"));
}

TEST_F(WhatIf, AModelOfProfilesGivesNodeHoursAndEfficiency) {
  std::string runs = "application,ranks,hosts,runtime,mpi_seconds,busiest_seconds,calls,status\n";
  for (const int hosts : {1, 2, 4, 8, 16, 32})
    runs += fmt::format("app,{},{},{},0,0,0,unchecked\n", 4 * hosts, hosts, 100 + 3200 / hosts);
  write("runs.csv", runs);
  const Outcome outcome = run(0, "nbodymark-report model runs.csv --predict ranks=256 --csv");
  ASSERT_TRUE(exits(outcome, 0));
  const Row row = parse_csv(outcome.out).at(0);
  EXPECT_NEAR(row.number("predict"), 150, 1);
  EXPECT_NEAR(row.number("node_hours"), 150.0 * 64 / 3600, 0.02);
  EXPECT_NEAR(row.number("efficiency"), 3300.0 / (150 * 64), 0.005);
}

}  // namespace
}  // namespace nbodymark::test
