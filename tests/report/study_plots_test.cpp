#include <fmt/format.h>

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

constexpr const char* kHeader =
    "backend,exchange,precision,N,mpi_ranks,cores,interactions_per_second,comm_seconds,wait_"
    "seconds,"
    "cpu_threads,gpus,seconds,seconds_per_step,peak_fraction,peak_gflops,status\n";

/// Five like trials of 10 s, with the cells from `precision` to `wait_seconds`.
std::string trials(const std::string& cells) {
  std::string text;
  for (int trial = 0; trial < 5; ++trial) text += "MPI,ring," + cells + ",1,0,10,0.5,0.8,100,ok\n";
  return text;
}

class StudyReports : public Scratch {
 protected:
  StudyReports() {
    write("a.csv", kHeader + trials("fp64,1000,1,1,1e10,0,0") + trials("fp64,1000,4,4,3e10,2.5,1") +
                       trials("fp64,2000,4,4,3.6e10,1,0.5") + trials("fp64,1000,8,4,2e10,5,4"));
    write("published.csv",
          "backend,N,trial,steps,warmup_steps,seconds,seconds_per_step,interactions_per_second,"
          "checksum,cpu_threads,mpi_ranks\nMPI,1000,1,1,1,1,1,5e9,0,12,12\nMPI,2000,1,1,1,1,1,6e9,"
          "0,12,12\n");
  }
  Outcome report(const std::string& arguments) { return run(0, "nbodymark-report " + arguments); }
};

TEST_F(StudyReports, TheTableHasSpeedupsSharesAndRealCores) {
  const Rows all = parse_csv(report("summary a.csv --table scaling --csv").out);
  const Rows strong = where(all, "scaling", "strong");
  ASSERT_EQ(strong.size(), 3U);
  EXPECT_DOUBLE_EQ(strong[1].number("speedup"), 3);
  EXPECT_DOUBLE_EQ(strong[1].number("efficiency"), 0.75);
  EXPECT_DOUBLE_EQ(strong[1].number("compute_fraction"), 0.75);
  EXPECT_DOUBLE_EQ(strong[1].number("comm_fraction"), 0.15);
  EXPECT_DOUBLE_EQ(strong[1].number("wait_fraction"), 0.1);
  EXPECT_EQ(strong[2]["workers"], "4");
  EXPECT_EQ(strong[2]["oversubscribed"], "yes");
  EXPECT_DOUBLE_EQ(where(all, "scaling", "weak").at(1).number("efficiency"), 0.9);
  EXPECT_TRUE(exits(report("summary a.csv --require 'comm_fraction<0.12'"), 3));
  EXPECT_TRUE(
      exits(report("summary a.csv --require 'real_gflops>79' --require 'real_gflops<81'"), 0));
}

TEST_F(StudyReports, NoFilterOrLoneCountMakesACaseItsOwnBase) {
  const std::string gate = " --require 'efficiency>=0.95'";
  const Outcome outcome = report("summary a.csv --where mpi_ranks=4 --csv" + gate);
  EXPECT_TRUE(exits(outcome, 3));
  EXPECT_EQ(distinct(parse_csv(outcome.out), "efficiency"), (Texts{"0.75", "0.9"}));
  write("b.csv", kHeader + trials("fp64,1000,4,4,3e10,0,0") +
                     "CPU/OpenMP,none,fp64,1000,1,4,3e10,0,0,4,0,10,0.5,0.8,100,ok\n");
  EXPECT_THAT(report("summary b.csv" + gate).out, HasSubstr("(no value)"));
}

TEST_F(StudyReports, ScatteredTimingsAreCalledTooNoisy) {
  EXPECT_THAT(report("summary a.csv").err, Not(HasSubstr("noisy")));
  write("a.csv", read("a.csv") + "MPI,ring,fp64,1000,4,4,9.6e10,0,0,1,0,10,0.5,0.8,100,ok\n");
  const Outcome outcome = report("summary a.csv --table scaling --csv");
  EXPECT_TRUE(exits(outcome, 0, "the timings of 1 n-body case are too noisy to use"));
  EXPECT_EQ(where(parse_csv(outcome.out), "noise", "too noisy").size(), 1U);
}

TEST_F(StudyReports, TheShortLayoutMatchesByBackendAndN) {
  const Rows pairs = parse_csv(report("compare published.csv a.csv --where mpi_ranks=4 --csv").out);
  ASSERT_EQ(pairs.size(), 2U);
  for (const Row& pair : pairs) EXPECT_DOUBLE_EQ(pair.number("speedup"), 6);
}

class StudyPlots : public StudyReports {
 protected:
  void SetUp() override {
    if (plot("--version").err.find("matplotlib") != std::string::npos)
      GTEST_SKIP() << "no matplotlib";
  }
  Outcome plot(const std::string& arguments) { return run(0, "nbodymark-plot " + arguments); }
};

TEST_F(StudyPlots, AStudyGetsTheFiguresThatSuitIt) {
  EXPECT_EQ(
      plot("a.csv --output f.svg").out,
      "f.svg\nf-weak.svg\nf-efficiency.svg\nf-breakdown.svg\nf-weak-breakdown.svg\nf-peak.svg\n");
  EXPECT_THAT(read("f.svg"), HasSubstr("<!-- Strong scaling -->"));
  EXPECT_THAT(read("f.svg"), HasSubstr("more threads than cores"));
  EXPECT_THAT(read("f.svg"), Not(HasSubstr("<!-- 8 -->")));
  for (const char* text :
       {"MPI, 1 rank -->", "MPI, 4 ranks -->", "communication", "15.0%", "10.0%"})
    EXPECT_THAT(read("f-breakdown.svg"), HasSubstr(text));
}

TEST_F(StudyPlots, APdfHasItsSizeAndNoType3Fonts) {
  ASSERT_TRUE(exits(plot("a.csv --figure scaling --size 3.4x2.4 --output f.pdf"), 0));
  EXPECT_THAT(read("f.pdf"), HasSubstr("/MediaBox [ 0 0 244.8 172.8 ]"));
  EXPECT_THAT(read("f.pdf"), Not(HasSubstr("/Type3")));
  EXPECT_TRUE(exits(plot("a.csv --figure breakdown --size 1x1 --output f.pdf"), 2, "too small"));
  EXPECT_TRUE(exits(plot("a.csv --size 3.4 --output f.pdf"), 2, "a width and a height"));
}

TEST_F(StudyPlots, TheTitleAndTheStyleAreTheUsers) {
  write("own.mplstyle", "axes.prop_cycle: cycler(color=['123456'])\n");
  ASSERT_TRUE(exits(
      plot("a.csv --figure scaling --title '$5 or $6' --style own.mplstyle --output f.svg"), 0));
  EXPECT_THAT(read("f.svg"), HasSubstr("<!-- $5 or $6 -->"));
  EXPECT_THAT(read("f.svg"), HasSubstr("#123456"));
  EXPECT_TRUE(exits(plot("a.csv --style absent --output f.svg"), 2, "no file absent"));
}

TEST_F(StudyPlots, SeriesShareOnePairOfAxes) {
  write("c.csv", "operation,ranks,bytes,total_bytes,t_avg_us\nbcast,4,8,8,2\nreduce,4,8,8,3\n");
  for (const auto& [flags, panels] : {std::pair{"", 2U}, {"--series operation", 1U}}) {
    ASSERT_TRUE(exits(plot(fmt::format("c.csv --figure latency --output f.svg {}", flags)), 0));
    EXPECT_EQ(count_of(read("f.svg"), "id=\"axes_"), panels);
  }
  EXPECT_TRUE(exits(plot("c.csv --series colour --output f.svg"), 2, "colour"));
}

TEST_F(StudyPlots, PublishedRowsAreOverlaidAndAreNoHeadline) {
  EXPECT_EQ(plot("published.csv a.csv --where mpi_ranks=4 --output f.svg").out, "f.svg\n");
  EXPECT_EQ(count_of(read("f.svg"), "id=\"axes_"), 1U);
  EXPECT_THAT(read("f.svg"), testing::ContainsRegex("published.csv.*a.csv"));
  const std::string page = plot("published.csv a.csv --output -").out;
  EXPECT_THAT(page, HasSubstr("\"headline\"><p>Highest"));
}

TEST_F(StudyPlots, OrbitsHaveTheBodiesNames) {
  write("b.csv", "name,m,x,y,vx,vy\nSun,1,0,0,0,0\n\"=Earth, wet\",1e-6,1,0,0,1\n");
  for (int run_number = 0; run_number < 2; ++run_number)  // the second replaces the first's file
    ASSERT_TRUE(exits(run(0, "nbodymark --input b.csv --steps 20 --snapshots o.csv"), 0));
  EXPECT_EQ(distinct(rows("o.csv"), "name"), (Texts{"Sun", "'=Earth, wet"}));
  ASSERT_TRUE(exits(plot("o.csv --output f.svg"), 0));
  EXPECT_THAT(read("f.svg"), testing::ContainsRegex("Sun -->.* =Earth, wet -->"));
}

}  // namespace
}  // namespace nbodymark::test
