// Beyond the data: trends, the known form of our own step, and MuMMI's pages as input.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

class Forecasts : public Scratch {
 protected:
  [[nodiscard]] Outcome model(const std::string& arguments) const {
    return run(0, "nbodymark-report model " + arguments);
  }

  [[nodiscard]] Rows predicted(const std::string& arguments) const {
    const Outcome outcome = model(arguments + " --csv");
    EXPECT_TRUE(exits(outcome, 0));
    return parse_csv(outcome.out);
  }

  /// Of t against p, at the values `asked`.
  Rows beyond(const std::vector<std::pair<double, double>>& series, const std::string& asked) {
    std::string text = "p,t\n";
    for (const auto& [p, t] : series) text += fmt::format("{},{}\n", p, t);
    write("a.csv", text);
    return predicted("a.csv --params p --metrics t --predict p=" + asked);
  }
};

TEST_F(Forecasts, AnExactLawKeepsItsFormulaEvenWhereItTurns) {
  std::vector<std::pair<double, double>> series;
  for (const double p : {1, 2, 4, 8, 16, 32}) series.emplace_back(p, 1024 / p + p);
  const Row row = beyond(series, "256").at(0);
  EXPECT_NEAR(row.number("predict"), 260, 1e-6);
  EXPECT_EQ(row["basis"], "formula");
}

TEST_F(Forecasts, ACurveThatNoFormulaFitsGoesOnAsItEnded) {
  // Weak scaling that steps up at the second host, and then stays.
  const Rows rows =
      beyond({{1, 10}, {2, 10}, {4, 10}, {8, 20}, {16, 20}, {32, 20}}, "32,32.001,64,256");
  EXPECT_EQ(rows.at(0)["basis"], "formula");
  for (const char* column : {"predict", "high"})
    EXPECT_NEAR(rows.at(1).number(column) / rows[0].number(column), 1, 0.01) << "a jump";
  for (const Row& row : {rows.at(2), rows.at(3)}) {
    EXPECT_NEAR(row.number("predict"), 20, 1e-6);
    EXPECT_GT(row.number("formula_value"), 22);
    EXPECT_EQ(row["basis"], "trend");
  }
  EXPECT_GT(rows[3].number("high"), rows[2].number("high"));
  EXPECT_THAT(model("a.csv --params p --metrics t --predict p=64").out,
              HasSubstr("not the formula's value\n  furthest at p=64: 20.00, where the formula"));
}

TEST_F(Forecasts, NeitherNoiseNorACrashIsATrend) {
  std::vector<std::pair<double, double>> series;
  for (int p = 1; p <= 16; ++p) series.emplace_back(p, p % 2 == 0 ? 108 : 92);
  EXPECT_NEAR(beyond(series, "64").at(0).number("predict"), 100, 4);
  EXPECT_NEAR(beyond({{1, 1010}, {2, 510}, {4, 260}, {8, 135}, {16, 72.5}, {32, 4}}, "100")
                  .at(0)
                  .number("predict"),
              20, 1e-6);
}

TEST_F(Forecasts, ReleasedColumnsComeFirst) {
  write("a.csv", "p,time\n1,8\n2,4\n4,2\n8,1\n");
  EXPECT_EQ(lines_of(model("a.csv --params p --metrics time --predict p=16 --csv").out).at(0),
            "p,metric,actual,predict,error_percent,low,high,best,basis,formula_value,caveat");
}

/// Rows of a made-up cluster, where a message of b bytes takes 2 µs + b / (1 GB/s).
class OwnForecasts : public Forecasts {
 protected:
  static double message_seconds(double bytes) { return 2e-6 + bytes / 1e9; }

  /// Leapfrog in fp64 with each pair once, on a ring: half way round, and the reactions back.
  static double step_seconds(double bodies, double ranks) {
    const double block = bodies / ranks;
    return 1e-9 * bodies * block + 5e-6 +
           std::floor(ranks / 2) * (message_seconds(32 * block) + message_seconds(24 * block));
  }

  OwnForecasts() {
    std::string text =
        "backend,N,seconds_per_step,interactions_per_second,cpu_threads,mpi_ranks,precision,kernel,"
        "exchange,run_id\n";
    for (const double n : {512, 1024, 2048, 4096, 8192}) {
      text += fmt::format("MPI,{},{},{},1,2,fp64,symmetric,ring,a\n", n, step_seconds(n, 2),
                          n * (n - 1) / step_seconds(n, 2));
    }
    write("own.csv", text);
  }

  void write_sweep(const std::string& operation, const std::string& transport = "mpi") const {
    std::string text = "operation,transport,ranks,bytes,t_avg_us\n";
    for (const int ranks : {2, 256}) {
      for (int bytes = 64; bytes <= 1 << 20; bytes *= 2) {
        text +=
            fmt::format("{},{},{},{},{}\n", operation, transport, ranks, bytes,
                        1e6 * message_seconds(bytes) * (operation == "allgather" ? ranks - 1 : 1));
      }
    }
    write("sweep.csv", text);
  }
};

TEST_F(OwnForecasts, LargerSizesFollowTheKnownForm) {
  const Row row = predicted("own.csv --predict N=1M").at(0);
  EXPECT_NEAR(row.number("predict") / step_seconds(1 << 20, 2), 1, 1e-4);
  EXPECT_EQ(row["basis"], "n-body");
  EXPECT_THAT(model("own.csv --predict N=1M").out, HasSubstr("seconds = 1e-09 * N^2 / P + "));
  const Row rate = predicted("own.csv --metrics interactions_per_second --predict N=1M").at(0);
  EXPECT_NEAR(rate.number("predict"), 2e9, 2e6);
  EXPECT_LT(rate.number("low"), rate.number("high"));
}

TEST_F(OwnForecasts, TheSweepGivesTheExchangeOnRanksThatNeverRan) {
  const std::string request = " --predict N=16K,mpi_ranks=256";
  EXPECT_TRUE(exits(model("own.csv" + request), 2, "name a sweep of"));
  for (const char* operation : {"sendrecv", "allgather"}) {
    write_sweep(operation);
    const Row row = predicted("sweep.csv own.csv" + request).at(0);
    // Messages are nearly half of this step.
    EXPECT_NEAR(row.number("predict") / step_seconds(16384, 256), 1, 1e-3) << operation;
    EXPECT_EQ(row["caveat"], "");
  }
  EXPECT_THAT(predicted("own.csv sweep.csv --predict N=16K,mpi_ranks=1024").at(0)["caveat"],
              HasSubstr("from 256 ranks"));
  write_sweep("sendrecv", "nccl");
  EXPECT_TRUE(exits(model("own.csv sweep.csv" + request), 2, "name a sweep of"));
  write_sweep("bcast");
  EXPECT_TRUE(exits(model("own.csv sweep.csv"), 0, "has no sendrecv or allgather"));
}

TEST_F(OwnForecasts, OnlyTheDefaultAlgorithmOfATuningRunGivesTheExchange) {
  std::string text = "operation,transport,ranks,bytes,t_avg_us,options\n";
  for (int bytes = 64; bytes <= 1 << 20; bytes *= 2) {
    for (const auto& [options, factor] :
         {std::pair("algorithm=default", 1), {"algorithm=ring", 9}, {"replacement=bcasts", 9}})
      text += fmt::format("allgather,mpi,256,{},{},{}\n", bytes,
                          factor * 255e6 * message_seconds(bytes), options);
  }
  write("sweep.csv", text);
  const Row row = predicted("own.csv sweep.csv --predict N=16K,mpi_ranks=256").at(0);
  EXPECT_NEAR(row.number("predict") / step_seconds(16384, 256), 1, 1e-3);
}

TEST_F(OwnForecasts, EachNumberOfThreadsKeepsItsOwnRate) {
  std::string text = "backend,N,seconds_per_step,cpu_threads,mpi_ranks\n";
  for (const auto& [threads, speedup] : {std::pair(1, 1.0), {2, 2.0}, {4, 2.4}}) {
    for (const double n : {1024, 2048, 4096, 8192})
      text += fmt::format("CPU/OpenMP,{},{},{},1\n", n, 1e-9 * n * n / speedup + 1e-4, threads);
  }
  write("own.csv", text);
  const Rows rows = predicted("own.csv --predict N=100000");
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_NEAR(rows[1].number("predict"), 10 / 2.0, 1e-3);
  EXPECT_NEAR(rows[2].number("predict"), 10 / 2.4, 1e-3);
}

TEST_F(OwnForecasts, SizesTooSmallToShowTheRateAreSaidToBe) {
  std::string text = "backend,N,seconds_per_step,cpu_threads,mpi_ranks\n";
  const auto seconds = [](double n) { return 1e-6 * std::max(n, n * n / 8192); };
  for (const double n : {1024, 2048, 4096, 8192})
    text += fmt::format("CUDA,{},{},1,1\n", n, seconds(n));
  write("own.csv", text);
  const Row row = predicted("own.csv --predict N=64K").at(0);
  EXPECT_THAT(row["caveat"], HasSubstr("their rate is uncertain"));
  EXPECT_GE(row.number("high"), seconds(65536));
}

TEST_F(OwnForecasts, ACacheOnRecordIsNamedWhereItIsOutgrown) {
  EXPECT_EQ(predicted("own.csv --predict N=1M").at(0)["caveat"], "");
  write("own.runs.jsonl",
        R"({"run_id":"a","hosts":[{"name":"h","cache_bytes":[49152,1048576,33554432]}]})");
  // A rank holds its block, a visiting one and its forces: 44 bytes for each of the N bodies.
  const Rows rows = predicted("own.csv --predict N=16K,32K,1M");
  EXPECT_EQ(rows.at(0)["caveat"], "");
  EXPECT_THAT(rows.at(1)["caveat"], HasSubstr("L2 cache of 1 MiB"));
  EXPECT_THAT(rows.at(2)["caveat"], HasSubstr("L3 cache of 32 MiB"));
  EXPECT_THAT(model("own.csv --predict N=32K").out, HasSubstr("at N=32768: caution, a rank's"));
}

TEST_F(OwnForecasts, TheDriverRecordsTheCachesThatTheKernelLists) {
  const std::string kib = shell("tr -d 'K\\n' </sys/devices/system/cpu/cpu0/cache/index0/size").out;
  if (kib.empty()) GTEST_SKIP() << "the kernel lists no caches";
  ASSERT_TRUE(exits(run(0, "nbodymark --backend cpu -N 16 --steps 1 --trials 1 --threads 1"), 0));
  EXPECT_THAT(read("results.runs.jsonl"),
              HasSubstr(fmt::format("\"cache_bytes\":[{}", 1024 * std::stoi(kib))));
}

TEST_F(OwnForecasts, TheFigureHasItsPointsItsHeadlineAndItsUnits) {
  const Rows points = parse_csv(model("own.csv --predict N=1M --table points").out);
  ASSERT_EQ(points.size(), 5U);
  EXPECT_EQ(points[4].number("actual"), step_seconds(8192, 2));
  EXPECT_NEAR(parse_csv(model("own.csv --predict N=1M --table curves").out).back().number("N"),
              1 << 20, 1e-3);
  if (count_of(run(0, "nbodymark-plot --version").err, "need Python's matplotlib") > 0)
    GTEST_SKIP() << "no matplotlib";
  ASSERT_TRUE(exits(run(0, "nbodymark-plot own.csv --predict N=1M --output m.svg"), 0));
  const std::string figure = read("m.svg");
  for (const char* text : {"550 s forecast at N = 1,048,576", "time per step (s)", "bodies, N"})
    EXPECT_THAT(figure, HasSubstr(text));
  // Five markers in the model's colour.
  const std::regex marker("<use [^>]*fill: #0072b2; stroke");
  EXPECT_EQ(std::distance(std::sregex_iterator(figure.begin(), figure.end(), marker), {}), 5);
  const std::string page = run(0, "nbodymark-plot own.csv --predict N=1M --output -").out;
  EXPECT_LT(page.find("550 s forecast at N = 1,048,576"), page.find("<img"));
}

class MummiPages : public Forecasts {
 protected:
  /// With | between the cells. The runtime is 10 + 6400 / (proc × mesh size).
  static std::string page(const std::vector<int>& procs) {
    std::string text =
        "MuMMI\n\nA Solver 2.0; 8 Processors\n\nProperties|||||runtime|||power_sys||\n"
        "Application|System|Proc|Input|Freq|Actual|Predict|Error|Actual|Predict|Error\n";
    for (const int proc : procs) {
      for (const int mesh : {1, 2, 4}) {
        text += fmt::format(
            "A Solver 2|Site 9|{}|mesh size={}.0, steps=5.0|1.3|{:.1f}|50.5|-1.5%|"
            "120.5|121|0.41%\n",
            proc, mesh, 10 + 6400.0 / (proc * mesh));
      }
    }
    return text;
  }

  static std::string changed(const std::string& text, const char* pattern, const char* to) {
    return std::regex_replace(text, std::regex(pattern), to);
  }

  static constexpr const char* kFormula = "runtime = 10 + 6400 / (proc * mesh_size)\n";
};

TEST_F(MummiPages, AreReadHoweverTheyWereSaved) {
  const std::string cells = page({2, 4, 8});
  const std::string blanks = changed(cells, R"(\|+)", " ");
  for (const std::string& text : {blanks, changed(cells, R"(\|)", "\t"),
                                  changed(blanks, "\n", "\r\n"), changed(blanks, " ", "\u00a0"),
                                  changed(changed(cells, "mesh[^|]*", "\"$&\""), R"(\|)", ","),
                                  changed(changed(cells, R"((\|-?\d+)\.)", "$1,"), R"(\|)", ";"),
                                  changed(page({2}) + page({4, 8}), R"(\|)", "\t")}) {
    write("page.txt", text);
    const Outcome outcome = model("page.txt");
    EXPECT_THAT(outcome.out, HasSubstr(kFormula)) << text << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("power_sys = 120.5\n"));
  }
}

TEST_F(MummiPages, CellsTellProcFromOtherCounts) {
  for (const char* input : {"", "64 cubed"}) {
    write("page.txt", changed(changed(page({2, 4, 8, 16}), "mesh[^|]*", input), R"(\|)", "\t"));
    EXPECT_EQ(distinct(parse_csv(model("page.txt --table points").out), "proc"),
              (Texts{"2", "4", "8", "16"}))
        << input;
  }
}

TEST_F(MummiPages, SeveralMakeOneStudyAndMayBeTheTest) {
  for (const int proc : {2, 4, 8, 16}) write(fmt::format("{}.txt", proc), page({proc}));
  const Rows rows = predicted("2.txt 4.txt 8.txt --metrics runtime --test 16.txt");
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[0].number("actual"), 410);
  EXPECT_NEAR(rows[0].number("predict"), 410, 1e-6);
}

TEST_F(MummiPages, DamageIsNamedByItsLine) {
  const std::string whole = page({2, 4, 8});
  for (const auto& [text, message] :
       {std::pair(changed(whole, R"(\|1610.0)", "|"), "page.txt:8: a row of MuMMI's table needs"),
        {changed(whole, "1610.0", "1,610"), "page.txt:8: the numbers mix points and commas"},
        {whole.substr(0, whole.size() - 20), "page.txt:15: a row of MuMMI's table needs"},
        {changed(whole, "Properties.*", ""), "page.txt:6: MuMMI's table needs the line above"},
        {changed(whole, R"(size=2\.0)", "size=2.0x"), "page.txt:8: "},
        {page({}), "has no rows"}}) {
    write("page.txt", text);
    EXPECT_TRUE(exits(model("page.txt"), 2, message));
  }
}

}  // namespace
}  // namespace nbodymark::test
