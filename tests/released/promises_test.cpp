// The two promises, held against what each release wrote: its commands keep working and print the
// same layouts, and its files open, resume and take more rows.

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

using testing::StartsWith;

constexpr const char* kDriver =
    "nbodymark --backend cpu,mpi -N 256,512 --precision fp64,fp32 --kernel auto,exact --trials 2 "
    "--steps 20 --label=-O3";
constexpr const char* kImb = "nbodymark-sweep -msglog 3:5 -iter 100 --output collectives.csv";
constexpr const char* kNccl =
    "nbodymark-allgather --format nccl -b 64 -e 4K -f 4 --output collectives.csv";

class Released : public Scratch {
 protected:
  Released() { std::filesystem::copy(source_folder() / "tests/released/eb4db84", path("old")); }

  void restore(const std::string& stem) const {
    for (const char* suffix : {".csv", ".runs.jsonl"})
      write(stem + suffix, read("old/" + stem + suffix));
  }

  static void expect_same(const Rows& now, const Rows& then, const Words& columns) {
    ASSERT_EQ(now.size(), then.size());
    for (std::size_t at = 0; at < now.size(); ++at) {
      for (const std::string& column : columns)
        EXPECT_EQ(now[at][column], then[at][column]) << column << " of row " << at + 1;
    }
  }

  void expect_released_columns_first(const std::string& name) const {
    EXPECT_THAT(read(name), StartsWith(lines_of(read("old/" + name)).at(0)));
  }

  /// Less the lines about the machine. A time or rate becomes as many dots as its cell is wide.
  static Words layout_of(const std::string& text) {
    const std::regex of_the_launch(
        "^# +(Date|Machine|System|Release|Version|MPI Version|Rank|Avg bus)|nbodymark");
    const std::regex real(" +[0-9]+\\.[0-9]+");
    Words layout;
    for (std::string line : lines_of(text)) {
      if (std::regex_search(line, of_the_launch)) continue;
      for (std::smatch cell; std::regex_search(line, cell, real);)
        line.replace(cell.position(), cell.length(), cell.length(), '.');
      layout.push_back(line);
    }
    return layout;
  }
};

TEST_F(Released, EveryFlagIsStillThere) {
  const std::regex flag("(^|[ ,])(--?[a-zA-Z][-a-z_]*)");
  const auto flags_in = [&](const std::string& text) {
    return Texts(std::sregex_token_iterator(text.begin(), text.end(), flag, 2), {});
  };
  for (const std::string program : {"", "-sweep", "-allreduce", "-report", "-plot"}) {
    const Words commands =
        program == "-report" ? Words{"", "import", "summary", "compare", "model"} : Words{""};
    std::string help;
    for (const std::string& command : commands)
      help += run(0, fmt::format("nbodymark{} {} --help", program, command)).out;
    const Texts released = flags_in(read("old/help-nbodymark" + program + ".txt"));
    EXPECT_GT(released.size(), 10U);
    EXPECT_THAT(flags_in(help), testing::IsSupersetOf(released)) << program;
  }
}

TEST_F(Released, TheExactKernelKeepsItsBits) {
  ASSERT_TRUE(exits(run(2, kDriver), 0));
  expect_released_columns_first("results.csv");
  const auto by_precision = [](Rows all) {  // their trials now take turns
    std::ranges::stable_sort(all, {}, [](const Row& row) { return row["precision"]; });
    return all;
  };
  const Rows then = by_precision(rows("old/results.csv"));
  const Rows now = by_precision(rows());
  expect_same(now, then,
              {"backend", "N", "trial", "steps", "warmup_steps", "mpi_ranks", "precision", "kernel",
               "integrator", "exchange", "dt", "softening", "gravity", "input", "status", "label"});
  const Rows exact = where(now, "kernel", "exact");
  const Rows released = where(then, "kernel", "exact");
  expect_same(exact, released, {"state_hash"});
  for (std::size_t at = 0; at < exact.size(); ++at) {
    // Its sum is in long double, which is wider on Arm.
    EXPECT_DOUBLE_EQ(exact[at].number("checksum"), released[at].number("checksum"));
  }
}

TEST_F(Released, TheGeneratedBodiesAndTheSavedStateKeepTheirBits) {
  const std::string exact = "nbodymark --backend cpu --kernel exact --trials 1 ";
  ASSERT_TRUE(exits(run(0, exact + "-N 16 --steps 10"), 0));
  EXPECT_EQ(rows().at(0)["state_hash"], rows("old/state-run.csv").at(0)["state_hash"]);

  // The release saved the state after the warm-up's 3 steps too.
  ASSERT_TRUE(exits(run(0, exact + "-N 16 --steps 13 --save-state state.csv"), 0));
  EXPECT_EQ(read("state.csv"), read("old/state.csv"));

  ASSERT_TRUE(
      exits(run(0, exact + "--input old/state.csv --softening 0.01 --warmup 0 --steps 5"), 0));
  ASSERT_TRUE(exits(run(0, exact + "-N 16 --steps 15"), 0));
  EXPECT_EQ(rows().at(2)["state_hash"], rows().at(3)["state_hash"]);
}

TEST_F(Released, TheSweepsPrintTheSameTablesAndRows) {
  EXPECT_EQ(layout_of(run(2, kImb).out), layout_of(read("old/imb.txt")));
  EXPECT_EQ(layout_of(run(2, kNccl).out), layout_of(read("old/nccl.txt")));
  expect_released_columns_first("collectives.csv");
  const Words settled{"operation", "transport", "timing",      "options", "ranks",
                      "hosts",     "bytes",     "total_bytes", "type",    "redop",
                      "root",      "in_place",  "trial",       "wrong",   "status"};
  expect_same(rows("collectives.csv"), rows("old/collectives.csv"), settled);
  ASSERT_TRUE(exits(run(2, "nbodymark-sweep --pairs --output pairs.csv"), 0));
  expect_same(rows("pairs.csv"), rows("old/pairs.csv"), settled);
}

TEST_F(Released, FilesSummariseToTheSameFigures) {
  for (const std::string stem : {"results", "collectives"}) {
    const Outcome outcome = run(0, "nbodymark-report summary --csv old/" + stem + ".csv");
    ASSERT_TRUE(exits(outcome, 0));
    EXPECT_EQ(count_of(outcome.err, "\n"), count_of(outcome.err, "too noisy to use"));
    const Rows then = rows("old/" + stem + ".summary.csv");
    Words columns;
    for (const auto& [column, cell] : then.at(0).cells) columns.push_back(column);
    expect_same(parse_csv(outcome.out), then, columns);
    EXPECT_THAT(outcome.out, StartsWith(lines_of(read("old/" + stem + ".summary.csv")).at(0)));
  }
  for (const char* files : {"old/each.csv old/state-run.csv --require 'seconds>0'",
                            "old/pairs.csv old/imb.txt old/nccl.txt --require 't_avg_us>0'"})
    EXPECT_TRUE(exits(run(0, std::string("nbodymark-report summary ") + files), 0)) << files;
}

TEST_F(Released, TheFilesOf4b0cf4cGiveTheSameMediansAndVerdict) {
  std::filesystem::copy(source_folder() / "tests/released/4b0cf4c", path("later"),
                        std::filesystem::copy_options::recursive);
  for (const auto& [command, file] : std::map<std::string, std::string>{
           {"summary later/results.csv", "results.summary.csv"},
           {"summary later/collectives.csv", "collectives.summary.csv"},
           {"summary later/osu.csv", "osu.summary.csv"},
           {"health later/health --limits later/site.limits", "health.verdict.csv"}}) {
    const Outcome outcome = run(0, "nbodymark-report " + command + " --csv");
    ASSERT_TRUE(exits(outcome, 0)) << command;
    const Rows then = rows("later/" + file);
    Words columns;
    for (const auto& [column, cell] : then.at(0).cells) columns.push_back(column);
    expect_same(parse_csv(outcome.out), then, columns);
  }
  for (const char* command : {"summary later/tuning.csv --require 't_avg_us>0'",
                              "summary later/each.csv later/state-run.csv --require 'seconds>0'",
                              "summary later/pairs.csv later/imb.txt later/nccl.txt later/osu.txt "
                              "--require 't_avg_us>0'"})
    EXPECT_TRUE(exits(run(0, std::string("nbodymark-report ") + command), 0)) << command;
}

TEST_F(Released, FilesTakeAppendedRows) {
  for (const auto& [stem, command] :
       {std::pair<std::string, std::string>{"results", kDriver}, {"collectives", kNccl}}) {
    restore(stem);
    ASSERT_TRUE(exits(run(2, command), 0));
    const Rows then = rows("old/" + stem + ".csv");
    for (std::size_t at = 0; at < then.size(); ++at)
      EXPECT_THAT(rows(stem + ".csv").at(at).cells, testing::IsSupersetOf(then[at].cells));
    EXPECT_THAT(read(stem + ".runs.jsonl"), StartsWith(read("old/" + stem + ".runs.jsonl")));
    EXPECT_EQ(distinct(rows(stem + ".csv"), "status"), Texts{"ok"});
    EXPECT_EQ(distinct(rows(stem + ".csv"), "run_id").size(),
              distinct(rows("old/" + stem + ".csv"), "run_id").size() + 1);
    EXPECT_TRUE(exits(run(0, "nbodymark-report summary " + stem + ".csv"), 0));
  }
}

TEST_F(Released, AFileResumesOnTheSameProcessor) {
  const std::string command =
      "nbodymark --backend cpu --threads 2 -N 16 --kernel exact --steps 10 --trials ";
  ASSERT_TRUE(exits(run(0, command + "1"), 0));
  const Row here = rows().at(0);
  restore("state-run");
  std::string text = read("state-run.csv");
  const std::string there = "AVX3,AMD EPYC";
  text.replace(text.find(there), there.size(), here["isa"] + ",\"" + here["device"] + '"');
  write("state-run.csv", text);
  EXPECT_TRUE(
      exits(run(0, command + "3 --resume --output state-run.csv"), 0, "1 trial is already in"));
  EXPECT_EQ(rows("state-run.csv").size(), 3U);
  EXPECT_EQ(distinct(rows("state-run.csv"), "state_hash").size(), 1U);
}

}  // namespace
}  // namespace nbodymark::test
