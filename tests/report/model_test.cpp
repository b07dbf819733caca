#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

std::vector<double> errors_of(const Rows& rows) {
  std::vector<double> errors;
  for (const Row& row : rows)
    errors.push_back(100 * std::abs(row.number("predict") / row.number("actual") - 1));
  std::ranges::sort(errors);
  return errors;
}

double mean_error(const Rows& rows) {
  double sum = 0;
  for (const double error : errors_of(rows)) sum += error;
  return sum / static_cast<double>(rows.size());
}

double share_inside(const Rows& rows) {
  const auto inside = std::ranges::count_if(rows, [](const Row& row) {
    return row.number("low") <= row.number("actual") && row.number("actual") <= row.number("high");
  });
  return static_cast<double>(inside) / static_cast<double>(rows.size());
}

class Models : public Scratch {
 protected:
  [[nodiscard]] Outcome model(const std::string& arguments) const {
    return run(0, "nbodymark-report model " + arguments);
  }

  void sample(const std::string& file, const std::vector<double>& counts, double noise,
              double (*law)(double, double)) {
    std::string text = "p,n,t\n";
    for (const double p : counts) {
      for (const double n : {1000, 2000, 4000, 8000, 16000})
        text += fmt::format("{},{},{}\n", p, n, law(p, n) * std::exp(noise * normal_(random_)));
    }
    write(file, text);
  }

 private:
  std::mt19937_64 random_{7};  // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::normal_distribution<double> normal_;
};

TEST_F(Models, NoisyLawsAreExtrapolatedWithinTheirIntervals) {
  Rows all;
  for (double (*law)(double, double) :
       {+[](double p, double n) { return 20 + n / p; },
        +[](double p, double n) { return n * n / p + 5e4 * std::log2(p); },
        +[](double p, double n) { return n * (3 + std::log2(p)); },
        +[](double p, double n) { return n / p + 2 * p; },
        +[](double p, double n) { return n * std::sqrt(p); }}) {
    sample("train.csv", {2, 4, 8, 16, 32, 64}, 0.03, law);
    sample("test.csv", {128, 256}, 0.03, law);
    const Rows rows =
        parse_csv(model("train.csv --params p,n --metrics t --test test.csv --csv").out);
    ASSERT_EQ(rows.size(), 10U);
    EXPECT_LT(mean_error(rows), 10)
        << model("train.csv --params p,n --metrics t --table formulas").out;
    all.insert(all.end(), rows.begin(), rows.end());
  }
  EXPECT_GE(share_inside(all), 0.85);
}

TEST_F(Models, AnExactLawInFourParametersIsFound) {
  std::string text = "a,b,c,d,t\n";
  for (int at = 0; at < 81; ++at) {
    const std::array<double, 4> x{std::exp2(at % 3), std::exp2(at / 3 % 3), std::exp2(at / 9 % 3),
                                  std::exp2(at / 27 % 3)};
    text += fmt::format("{},{},{},{},{}\n", x[0], x[1], x[2], x[3],
                        3 + 5 * x[0] * x[1] * x[1] / (x[2] * x[3]));
  }
  write("a.csv", text);
  EXPECT_THAT(model("a.csv --params a,b,c,d --metrics t").out,
              HasSubstr("t = 3 + 5 * a * b^2 / (c * d)\n"));
}

TEST_F(Models, FourPointsSufficeAndConstantsAreSetAside) {
  write("a.csv", "Runs\n\nP;freq;T\n1;1,3;110\n2;1,3;60\n4;1,3;35\n8;1,3;22,5\n");
  const Outcome outcome = model("a.csv --params p,freq --metrics t");
  EXPECT_THAT(outcome.out, HasSubstr("t = 10 + 100 / p\n"));
  EXPECT_THAT(outcome.out, HasSubstr("freq is always 1.3, so the model leaves it out"));
  EXPECT_TRUE(exits(model("a.csv --params p --metrics t --where p=1 --where p=2 --where p=4"), 2,
                    "too few points: 3"));
  EXPECT_TRUE(exits(model("a.csv --params p,freq --metrics t --predict freq=2"), 2,
                    "freq is 1.3 in every row"));
  EXPECT_TRUE(exits(model("a.csv --params p --metrics time"), 2, "no column named 'time'"));
}

TEST_F(Models, ARowNeverHelpsToPredictItself) {
  sample("a.csv", {2, 4, 8, 16, 32}, 0,
         [](double p, double n) { return n / p * (p == 8 && n == 4000 ? 3 : 1); });
  const Row odd =
      where(where(parse_csv(model("a.csv --params p,n --metrics t --csv").out), "p", "8"), "n",
            "4000")
          .at(0);
  EXPECT_NEAR(odd.number("predict"), 500, 1e-6);
  EXPECT_THAT(model("a.csv --params p,n --metrics t").out,
              HasSubstr("outlier, left out of the fit: 1500.00 at p=8, n=4000"));
  sample("a.csv", {2, 4, 8, 16, 32}, 0.05, [](double, double) { return 7.0; });
  EXPECT_THAT(model("a.csv --params p,n --metrics t").out, HasSubstr("no better than a constant"));
}

TEST_F(Models, OneCrashedRunDoesNotDragTheFitDown) {
  write("a.csv", "nodes,runtime\n256,\n1,1010\n2,510\n4,260\n8,13.5\n16,72.5\n32,41.25\n");
  const std::string text = model("a.csv --params nodes --metrics runtime").out;
  EXPECT_THAT(text, HasSubstr("runtime = 10 + 1000 / nodes\n"));
  EXPECT_THAT(text, HasSubstr("outlier, left out of the fit: 13.50 at nodes=8"));
}

TEST_F(Models, OutliersAreSetAsideByTheManualsRule) {
  // Points, how many of them are off, by what factor, and how many may be set aside.
  for (const auto& [points, off, factor, wanted] : {std::tuple(7, 1, 1.6, "0"),
                                                    {8, 1, 1.6, "1"},
                                                    {27, 2, 1.6, "1"},
                                                    {28, 2, 1.6, "2"},
                                                    {27, 1, 1.18, "0"},
                                                    {27, 1, 1.3, "1"}}) {
    std::string text = "p,t\n";
    for (int p = 1; p <= points; ++p)
      text += fmt::format("{},{}\n", p,
                          3 * p * (p == 4 || (off == 2 && p == 15) ? factor + p / 1e3 : 1));
    write("a.csv", text);
    EXPECT_EQ(
        parse_csv(model("a.csv --params p --metrics t --table formulas").out).at(0)["outliers"],
        wanted)
        << points << ' ' << factor;
  }
}

TEST_F(Models, PredictionsWidenAndTheBestAreMarked) {
  std::string text = "nodes,runtime,power_sys\n";
  for (const double nodes : {1, 2, 4, 8, 16, 32})
    text += fmt::format("{},{},100\n", nodes, 1024 / nodes + nodes / 16);
  write("a.csv", text);
  const Rows rows = where(
      parse_csv(
          model("a.csv --params nodes --metrics runtime,power_sys --predict nodes=64,128,512 --csv")
              .out),
      "metric", "runtime");
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[0]["best"] + '/' + rows[1]["best"] + '/' + rows[2]["best"], "energy/time/");
  EXPECT_LT(rows[0].number("high") / rows[0].number("low"),
            rows[2].number("high") / rows[2].number("low"));
}

TEST_F(Models, ARateIsNotTakenForATime) {
  for (const std::string name : {"timesteps_per_s", "timesteps/s", "time_per_step"}) {
    write("a.csv", "nodes," + name + "\n1,10\n2,20\n4,40\n8,80\n");
    const Outcome outcome =
        model("a.csv --params nodes --predict nodes=2,16 --csv --metrics " + name);
    ASSERT_TRUE(exits(outcome, 0));
    EXPECT_EQ(count_of(outcome.out, ",time,"), name == "time_per_step" ? 1U : 0U) << name;
  }
}

TEST_F(Models, OurOwnRowsNeedNoFlagsAndKeepTheirCasesApart) {
  std::string text =
      "backend,N,seconds_per_step,cpu_threads,mpi_ranks,precision,power_sys,status\nMPI,256,99,1,2,"
      "fp64,,wrong\n";
  for (const double n : {256, 512, 1024, 2048, 4096, 8192}) {
    text += fmt::format("MPI,{0},{1},1,2,fp64,,ok\nMPI,{0},{2},1,2,fp32,,ok\n", n, 1e-9 * n * n,
                        4e-10 * n * n);
  }
  write("a.csv", text);
  const Outcome outcome = model("a.csv --predict N=32K --csv");
  EXPECT_EQ(outcome.err,
            "nbodymark: warning: a.csv: the model leaves out 1 row that is wrong or failed\n");
  const Rows rows = parse_csv(outcome.out);
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_NEAR(where(rows, "precision", "fp64").at(0).number("predict"), 1.073741824, 1e-9);
  if (count_of(run(0, "nbodymark-plot --version").err, "need Python's matplotlib") > 0)
    GTEST_SKIP() << "no matplotlib";
  EXPECT_EQ(run(0, "nbodymark-plot a.csv --model --output m.png").out, "m.png\nm-predicted.png\n");
}

TEST_F(Models, OneConfigurationOnDifferentHostsGetsAWarning) {
  std::string text = "backend,N,seconds_per_step,cpu_threads,mpi_ranks,hosts\n";
  for (const int n : {256, 512, 1024, 2048})
    text += fmt::format("MPI,{0},{0},1,4,1\nMPI,{0},{1},1,4,4\n", n, 2 * n);
  write("a.csv", text);
  EXPECT_TRUE(exits(model("a.csv"), 0, "runs on 1 and on 4 hosts"));
  EXPECT_EQ(model("a.csv --group-by hosts").err, "");
}

class ExternalModels : public SharedData {
 protected:
  /// Fitted on the rows whose cell in `column` is at most `most`, and tested on the rest.
  Rows held_out(const std::string& file, int column, int most, const std::string& arguments) {
    const Outcome split =
        shell(fmt::format("awk -F, 'NR == 1 || ${1} <= {2}' '{0}' >train.csv; awk -F, 'NR == 1 || "
                          "${1} > {2}' '{0}' >test.csv",
                          data(file), column, most));
    EXPECT_TRUE(exits(split, 0));
    return parse_csv(
        run(0, "nbodymark-report model train.csv --test test.csv --csv " + arguments).out);
  }
};

TEST_F(ExternalModels, P1b2LeaveOneOutMeetsItsTargets) {
  const Rows rows = parse_csv(run(0,
                                  "nbodymark-report model --csv --params proc,batch_size --metrics "
                                  "runtime,power_sys,power_cpu,power_mem " +
                                      data("published/p1b2-theta.csv"))
                                  .out);
  ASSERT_EQ(rows.size(), 4U * 143);
  for (const auto& [metric, target] :
       {std::pair{"runtime", 9.0}, {"power_sys", 2.5}, {"power_cpu", 4.2}, {"power_mem", 9.3}}) {
    EXPECT_LE(mean_error(where(rows, "metric", metric)), target) << metric;
  }
}

TEST_F(ExternalModels, ExtrapolationMeetsItsTargets) {
  const std::string runtime = "--params proc,batch_size --metrics runtime";
  for (const auto& [most_ranks, target] : {std::pair(24, 25), {32, 18}, {48, 15}, {96, 10}}) {
    const Rows rows = held_out("published/p1b2-theta.csv", 1, most_ranks, runtime);
    EXPECT_LE(mean_error(rows), target) << most_ranks;
    EXPECT_GE(share_inside(rows), 0.85) << most_ranks;
  }
  const std::vector<double> relearn = errors_of(
      held_out("scaling/relearn.csv", 2, 256, "--params proc,n --metrics value --group-by series"));
  EXPECT_LE(relearn.at(relearn.size() / 2), 16.7);
}

TEST_F(ExternalModels, ASubsetIsRefittedInMummisLayout) {
  const Words lines = lines_of(run(0,
                                   "nbodymark-report model --params proc,batch_size --metrics "
                                   "runtime,power_sys --where proc=384 " +
                                       data("published/p1b2-theta.csv"))
                                   .out);
  EXPECT_THAT(lines, testing::Contains(
                         testing::ResultOf(words_of, Words{"Properties", "runtime", "power_sys"})));
  EXPECT_THAT(lines, testing::Contains(testing::MatchesRegex(
                         " *384 +50 +233.04 +[0-9.]+ +-?[0-9.]+% +233.50 +0.20% +129.05 .*")));
}

TEST_F(ExternalModels, MummisOwnErrorsStandBesideOursInSortedRows) {
  const std::string model =
      "nbodymark-report model --params proc,batch_size --metrics "
      "runtime,power_sys,power_cpu,power_mem ";
  const std::string text = run(0, model + data("published/p1b2-theta.csv")).out;
  for (const std::string error : {"23.35", "2.22", "3.68", "8.47"})  // from the data's README
    EXPECT_THAT(text, HasSubstr("MuMMI's is " + error + "%"));

  const Rows page = where(
      parse_csv(
          run(0, "nbodymark-report model --csv " + data("published/mummi-table-layout.txt")).out),
      "metric", "runtime");
  ASSERT_EQ(page.size(), 12U);
  EXPECT_TRUE(
      std::ranges::is_sorted(page, {}, [](const Row& row) { return row.number("batch_size"); }));
  EXPECT_EQ(page[0].number("mummi_predict"), 189.21);
  EXPECT_NEAR(page[0].number("mummi_error_percent"), -18.81, 0.005);
}

TEST_F(ExternalModels, MummisPageGivesWhatItsCsvDoes) {
  const auto table = [&](const std::string& arguments) {
    return run(0, "nbodymark-report model --csv " + arguments).out;
  };
  const std::string from_page = table(data("published/mummi-table-layout.txt"));
  EXPECT_EQ(parse_csv(from_page).size(), 4U * 12);
  EXPECT_EQ(from_page,
            table("--params proc,batch_size --metrics runtime,power_sys,power_cpu,power_mem " +
                  data("published/p1b2-theta-384.csv")));
}

using OwnModels = Scratch;

TEST_F(OwnModels, TheDriftOfTheEnergyIsNoEnergy) {
  std::string text = "backend,N,seconds_per_step,energy_drift\n";
  for (const int n : {1, 2, 4, 8, 16}) text += fmt::format("MPI,{},{},{}\n", n, n * n, 1.0 / n);
  write("a.csv", text);
  const Outcome outcome = run(0,
                              "nbodymark-report model a.csv --params N --metrics "
                              "seconds_per_step,energy_drift --predict N=32,64");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out, Not(HasSubstr("Energy is taken as")));
}

}  // namespace
}  // namespace nbodymark::test
