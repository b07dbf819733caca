#include <fmt/format.h>

#include "nbodymark/table/cells.hpp"
#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

constexpr const char* kDevices =
    "# nThread 1 nGpus 1 minBytes 1024 maxBytes 4000000 step: 2(factor) warmup iters: 5 iters: 20 "
    "agg iters: 1 validation: 1 graph: 0\n"
    "#\n# Using devices\n"
    "#  Rank  0 Group  0 Pid 11 on 1a device  0 [0x07] GPU\n#  Rank  1 Group  0 Pid 12 on 1a "
    "device  1 [0x08] GPU\n"
    "#  Rank  2 Group  0 Pid 11 on b device  0 [0x07] GPU\n#  Rank  3 Group  0 Pid 12 on b device  "
    "1 [0x08] GPU\n#\n";
constexpr const char* kHeadings =
    "#                        out-of-place                       in-place\n"
    "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
    "# (B) (elements) (us) (GB/s) (GB/s) (us) (GB/s) (GB/s)\n";
constexpr const char* kSmallRow =
    "  1024  256  float  sum  -1  10.00  0.10  0.15  0  20.00  0.05  0.08  0\n";
constexpr const char* kLargeRow =
    "  4000000  1000000  float  sum  -1  400.0  10.00  15.00  0  500.0  8.00  12.00  0\n";
constexpr const char* kFooter = "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 6.8 \n#\n";

constexpr const char* kImbTable =
    "#-----------\n# Benchmarking Allgather \n# #processes = 4 \n#-----------\n"
    "       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]\n"
    "         1000         1000         1.00         4.00         2.00\n"
    "         2000          640         3.00         5.00         4.25\n";

std::string nccl_run(const std::string& rows = std::string(kSmallRow) + kLargeRow) {
  return std::string(kDevices) + kHeadings + rows + kFooter;
}

std::string prefixed(const std::string& text, const std::string& prefix,
                     const std::string& end = "\n") {
  std::string result;
  for (const std::string& line : lines_of(text)) result.append(prefix).append(line).append(end);
  return result;
}

class Logs : public Scratch {
 protected:
  Rows import(const std::string& log, const std::string& arguments = "") {
    write("a.log", log);
    last = run(0, "nbodymark-report import a.log " + arguments);
    Rows imported = parse_csv(last.out);
    for (Row& row : imported) row.cells.erase("run_id");
    return imported;
  }

  void expect_same(const std::string& log, const std::string& clean) {
    const Rows wanted = import(clean);
    const Rows found = import(log);
    ASSERT_EQ(found.size(), wanted.size()) << log << last;
    for (std::size_t at = 0; at < found.size(); ++at)
      EXPECT_EQ(found[at].cells, wanted[at].cells) << log;
    EXPECT_EQ(last.err, "") << log;
  }

  Outcome last{};
};

TEST_F(Logs, AnNcclRunBecomesOurRows) {
  write("a.log", "plugin A\n" + nccl_run());
  EXPECT_EQ(lines_of(run(0, "nbodymark-report import a.log").out).back(),
            "allreduce,nccl,pipelined,,4,2,4000000,4000000,float,sum,,1,,,,1,20,,,500,,,8,12,0,,,"
            "ok,plugin A,a.log:2,,,,4");
}

TEST_F(Logs, AnImbTableBecomesOurRows) {
  write("a.log", kImbTable);
  EXPECT_EQ(lines_of(run(0, "nbodymark-report import a.log").out).at(1),
            "allgather,mpi,barrier,,4,,1000,4000,byte,,,0,,,,1,1000,1,4,2,,,2,1.5,,,,unchecked,,a."
            "log:2,,,,2");
}

TEST_F(Logs, PrefixesAndPastesChangeNothing) {
  const std::string osu =
      "# OSU MPI Broadcast Latency Test v7.4\n# Size Avg Latency(us)\n1  2.50\n2  3.50\n";
  for (const std::string& clean : {nccl_run(), std::string(kImbTable), osu}) {
    for (const char* prefix :
         {"  0: ", "[1,0]<stdout>:", "[prterun-h-1@1,0]<stdout>: ", "[0] ", "> ",
          "node7: ", "2026-01-05T10:00:00.1Z ", "[2026-01-05 10:00:00] ", "\033[0m", "\u00a0"}) {
      expect_same(prefixed(clean, prefix), clean);
    }
    expect_same(prefixed(clean, "| ", " |\r\n\r\n"), clean);
    expect_same("```\n" + clean + "```\n", clean);
  }
}

TEST_F(Logs, ARowSurvivesWhatLandsInsideIt) {
  const std::string halves = "  10.00  0.10  0.15  0  20.00  0.05  0.08  0\n";
  for (const std::string& row : {"[1,0]<stdout>:  1024  256  float  sum  -1[1,0]<stdout>:" + halves,
                                 "0:   1024  256  float  sum  -10: " + halves,
                                 "  1024  256  float  sum  -11a:11:11 [0] NCCL INFO Launch mode "
                                 "Parallel\nb:11:12 [1] NCCL INFO 8 channels\n" +
                                     halves,
                                 std::string("  1024  256  float  sum  -1  10.00  0.10  0.15  "
                                             "0b:1:2 [0] NCCL INFO x\n  20.00  0.05  0.08  0\n")}) {
    expect_same(nccl_run(row + kLargeRow), nccl_run());
  }
}

TEST_F(Logs, TheOperationIsInferredOnlyWhereTheTableSettlesIt) {
  for (const auto& [cells, operation] : std::vector<std::pair<std::string, std::string>>{
           {"1000000 float sum 0 400 10.00 10.00 0 400 10.00 10.00 0", "reduce"},
           {"1000000 float none 0 400 10.00 10.00 0 400 10.00 10.00 0", "bcast"},
           {"1000000 float sum -1 400 10.00 10.00 0 400 10.00 10.00 N/A", "sendrecv"},
           {"250000 float sum -1 400 10.00 7.50 0 400 10.00 7.50 0", "reduce_scatter"},
           {"250000 float none -1 400 10.00 7.50 0 400 10.00 7.50 0", "allgather"},
           {"250000 float none -1 400 10.00 7.50 0 400 10.00 7.50 N/A", "alltoall"},
           {"250000 float none -1 400 10.00 7.50 N/A 400 10.00 7.50 N/A", ""},
           {"250000 float none 0 400 10.00 7.50 0 400 10.00 7.50 0", ""}}) {
    EXPECT_EQ(import(nccl_run("4000000 " + cells + "\n")).at(0)["operation"], operation) << cells;
  }
  EXPECT_THAT(
      last.err,
      HasSubstr("a.log:1: this table does not name its operation, which may be gather or scatter"));
  EXPECT_EQ(import(read("a.log"), "--operation Gather").at(0)["operation"], "gather");
  EXPECT_EQ(import(nccl_run(), "--operation gather").at(0)["operation"], "allreduce");
}

TEST_F(Logs, RanksThatWereElidedAreNotGuessed) {
  const Rows imported =
      import(nccl_run("4000000 1000000 float sum -1 1.8e+07 10.00 19.38 0 400 10.00 19.38 0\n"));
  EXPECT_EQ(imported.at(0)["ranks"], "");
  EXPECT_EQ(imported.at(0).number("t_avg_us"), 1.8e7);
  EXPECT_THAT(last.err, HasSubstr("do not fit allreduce on the 4 ranks listed"));
}

TEST_F(Logs, WhatIsLeftOutIsReportedByLine) {
  const Rows imported = import(
      "one\n" + std::string(kDevices) + kHeadings + "two\n" + kDevices + kHeadings + kSmallRow +
      "...\n" + "  4000000  1000000  float  sum  -1  400.0  10.00  15.00  0  500.0  8.");
  EXPECT_EQ(imported.size(), 3U);
  EXPECT_EQ(distinct(imported, "label"), Texts{"two"});
  for (const char* message :
       {":2: this run of nccl-tests has no rows", ":26: the log leaves out rows",
        ":27: this row lacks its in-place half", ":14: this run of nccl-tests is incomplete"}) {
    EXPECT_THAT(last.err, HasSubstr(message));
  }
  EXPECT_EQ(import(std::string(kImbTable) + "4000 320 7.00 9.00 8.2").size(), 2U);
  EXPECT_THAT(last.err, HasSubstr(":8: skipped a row that is truncated"));
  import("# OSU MPI Other Test v7.4\n# Size Power (W)\n1 2.50\n");
  EXPECT_TRUE(exits(last, 2, ":1: skipped this table"));
}

TEST_F(Logs, OrdinaryLabelsAreKept) {
  for (const std::string label :
       {"Open MPI with UCX 1.14", "libfabric", "run1", "[ring]", "nodes: 2", "-O3"}) {
    EXPECT_EQ(
        cell_text(import(label + (label == "run1" ? ":\n" : "\n") + nccl_run()).at(0)["label"]),
        label);
  }
}

TEST_F(Logs, ACrashedRunPassesNoGate) {
  write("base.log", nccl_run());
  write("crash.log", std::string(kDevices) + kHeadings + kSmallRow +
                         "b: Test NCCL failure common.cu:1 'remote error'\n");
  EXPECT_TRUE(exits(run(0, "nbodymark-report compare base.log crash.log --fail-above 5"), 3,
                    "did not finish in crash.log"));
  EXPECT_TRUE(exits(run(0, "nbodymark-report summary crash.log --require 't_avg_us<99'"), 3,
                    "the requirements cannot be met"));
}

TEST_F(Logs, AnOsuTableWithoutItsTitleIsNotGuessedAt) {
  const std::string table = "# Size Avg Latency(us)\n1 2.50\n";
  const Rows imported = import("# OSU MPI Broadcast Latency Test v7.4\n" + table + "other\n" +
                               table + "2 12slurmstepd: error: cancelled\n");
  EXPECT_EQ(distinct(imported, "operation"), (Texts{"bcast", ""}));
  EXPECT_THAT(last.err, HasSubstr(":7: skipped a row that is truncated"));
}

TEST_F(Logs, FailuresKeepTheirStatus) {
  const Rows imb = import(std::string(kImbTable) +
                          "  4000 time-out.; Time limit (secs_per_sample * msg_sizes_list_len) is "
                          "over\n  8000  out-of-mem.; needed X=  1.001 GB\n");
  EXPECT_EQ(imb.at(2)["status"], "timeout");
  EXPECT_EQ(imb.at(3)["status"], "out-of-memory");
  EXPECT_EQ(imb.at(3)["t_avg_us"], "");
  EXPECT_EQ(import(nccl_run("1024 256 float sum -1 10.00 0.10 0.15 0 20.00 0.05 0.08 7\n"))
                .at(1)["status"],
            "wrong");
  EXPECT_EQ(import("# OSU MPI Allreduce Latency Test v7.4\n# Datatype: MPI_INT.\n# Size Avg "
                   "Latency(us) Validation\n4 1.50 Fail\n")
                .at(0)["status"],
            "wrong");
}

using OurLogs = Scratch;

TEST_F(OurLogs, OurOwnTablesImportAsTheCasesOfOurOwnCsv) {
  for (const char* format : {"imb", "nccl"}) {
    std::filesystem::remove(path("r.csv"));
    write("a.log",
          run(2, fmt::format("nbodymark-sweep --format {} -b 1M -e 1M -n 2 --output r.csv", format))
              .out);
    const Outcome compared = run(0, "nbodymark-report compare r.csv a.log --csv");
    ASSERT_TRUE(exits(compared, 0));
    const Rows cases = parse_csv(compared.out);
    EXPECT_EQ(cases.size(), rows("r.csv").size()) << format;
    for (const Row& row : cases) {
      if (row["operation"] != "pingpong") {  // whose table has t_max
        EXPECT_NEAR(row.number("new_median"), row.number("base_median"),
                    0.0051 + 1e-5 * row.number("base_median"));
      }
    }
  }
}

TEST_F(OurLogs, LongFlagsInOurCallingSequenceBecomeOptions) {
  write(
      "a.log",
      run(2,
          "nbodymark-sweep bcast -b 8 -e 8 --sync off --root_shift=on --off_cache 1 --output r.csv")
          .out);
  const Rows imported = parse_csv(run(0, "nbodymark-report import a.log").out);
  EXPECT_EQ(distinct(imported, "options"), Texts{"off_cache=1:64 root_shift sync=off"});
  EXPECT_EQ(distinct(imported, "options"), distinct(rows("r.csv"), "options"));
}

class ExternalLogs : public SharedData {
 protected:
  [[nodiscard]] Rows table(const std::string& command, const std::string& file,
                           const std::string& flags = "") const {
    return parse_csv(
        run(0, fmt::format("nbodymark-report {} '{}' --csv {}", command, data(file), flags)).out);
  }
};

TEST_F(ExternalLogs, EveryPrintedRowIsRead) {
  const Words sources = lines_of(read(data("logs/SOURCES.tsv")));
  ASSERT_GE(sources.size(), 13U);
  for (std::size_t at = 1; at < sources.size(); ++at) {
    const Words cells = words_of(sources[at]);
    EXPECT_EQ(table("import", "logs/" + cells.front()).size(),
              std::stoul(cells.back()) * (cells.front().starts_with("nccl") ? 2 : 1))
        << cells.front();
  }
  EXPECT_EQ(distinct(table("import", "logs/nccl_old_tagoutput.md"), "ranks"), Texts{"16"});
  EXPECT_EQ(distinct(table("import", "logs/nccl_old_allgather_11col.log"), "operation"),
            Texts{"allgather"});
  EXPECT_EQ(distinct(table("import", "logs/nccl_old_alltoall_blank_redop.log"), "operation"),
            Texts{"alltoall"});
  EXPECT_EQ(distinct(table("import", "logs/nccl_pkb_nocheck.txt"), "operation"), Texts{""});
}

TEST_F(ExternalLogs, ThreeTransportsGiveThePublishedWinnersAndMeans) {
  const Rows means = where(table("compare", "published/nccl-three-transports.txt", "--table means"),
                           "in_place", "0");
  ASSERT_EQ(means.size(), 2U);
  EXPECT_EQ(
      means[0]["base_best_in"] + ' ' + means[0]["new_best_in"] + ' ' + means[1]["new_best_in"],
      "4 3 18");
  EXPECT_NEAR(means[0].number("overall"), 0.981, 5e-4);
  EXPECT_NEAR(means[1].number("overall"), 1.342, 5e-4);
  EXPECT_NEAR(means[0].number("large"), 1.567, 5e-4);
  EXPECT_NEAR(means[1].number("large"), 1.233, 5e-4);
  const Rows outliers = table("summary", "published/nccl-three-transports.txt", "--table outliers");
  ASSERT_EQ(outliers.size(), 1U);
  EXPECT_EQ(outliers[0]["label"] + ' ' + outliers[0]["bytes"], "google-fastsocket 8388608");
}

TEST_F(ExternalLogs, ImbOn22RanksGivesThePublishedFits) {
  EXPECT_EQ(table("import", "published/imb-22-ranks.txt").size(), 5U + 24 + 24 + 1);
  const Rows fits = table("summary", "published/imb-22-ranks.txt", "--table fits");
  EXPECT_NEAR(where(fits, "operation", "bcast").at(0).number("latency_us"), 27.7, 0.05);
  EXPECT_NEAR(where(fits, "operation", "bcast").at(0).number("bandwidth_gbs"), 0.166, 5e-4);
  EXPECT_NEAR(where(fits, "operation", "allgather").at(0).number("latency_us"), 151, 0.5);
}

TEST_F(ExternalLogs, TheElevenColumnFileGivesThePublishedMedians) {
  const Rows cases = table("summary", "published/nbody-results.csv", "--where N=8K");
  ASSERT_EQ(cases.size(), 3U);
  EXPECT_NEAR(cases[0].number("median"), 9.116e9, 5e5);
  EXPECT_NEAR(cases[1].number("median"), 8.895e9, 5e5);
  EXPECT_NEAR(cases[2].number("median"), 3.992e9, 5e5);
  EXPECT_EQ(distinct(cases, "efficiency"), Texts{""});
}

}  // namespace
}  // namespace nbodymark::test
