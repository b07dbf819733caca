// What the programs leave in their files: migrations, complete runs, credentials, and files that
// are replaced.

#include <fmt/format.h>

#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

class ResultFiles : public Scratch {
 protected:
  void restore(const std::string& release, const std::string& name) const {
    std::filesystem::copy(source_folder() / "tests/released" / release / name, path(name),
                          std::filesystem::copy_options::recursive);
  }
  [[nodiscard]] Outcome gate(const std::string& file) const {
    return run(0, "nbodymark-report summary --require 't_avg_us>0' " + file);
  }
  /// Starts the command on 2 ranks, and kills them once `csv` has that many lines.
  void kill_when(const std::string& csv, int lines, const std::string& command) {
    environment = "sh -c 'echo $$ >>pids && exec \"$@\"' sh";
    ASSERT_NE(
        shell(fmt::format("{} & job=$!\nwhile kill -0 $job && [ \"$(cat {} 2>/dev/null | wc "
                          "-l)\" -lt {} ]; do sleep 0.02; done\nkill -KILL $(cat pids); wait $job",
                          command_line(2, command), csv, lines))
            .exit_code,
        0);
    environment = "";
  }
};

TEST_F(ResultFiles, AnEarlierHeaderGainsTheColumnsOfNewValues) {
  restore("eb4db84", "collectives.csv");
  const std::string before = read("collectives.csv");
  ASSERT_TRUE(exits(
      run(2, "nbodymark-sweep --format osu iallreduce -m 64K:64K -i 5 --output collectives.csv"), 0,
      "has gained overlap_percent, program, setup_id, run_rows"));
  EXPECT_NE(rows("collectives.csv").back()["overlap_percent"], "");
  EXPECT_EQ(read("collectives.csv.bak"), before);
  const Words then = lines_of(before);
  const Words now = lines_of(read("collectives.csv"));
  for (std::size_t at = 1; at < then.size(); ++at) EXPECT_EQ(now.at(at), then[at] + ",,,,");
}

TEST_F(ResultFiles, JobsThatMigrateAtOnceLoseNoRow) {
  restore("4b0cf4c", "results.csv");
  restore("4b0cf4c", "results.runs.jsonl");
  const std::size_t before = rows().size();
  ASSERT_TRUE(
      exits(shell(fmt::format(
                "for job in 1 2 3 4; do mkdir $job; OMPI_MCA_orte_tmpdir_base=$PWD/$job {} $job & "
                "done; wait",
                command_line(
                    0, "nbodymark --backend cpu --threads 1 -N 8 --steps 1 --trials 20 --label"))),
            0));
  EXPECT_EQ(rows().size(), before + 80);
  EXPECT_TRUE(exits(run(0, "nbodymark-report summary results.csv --require 'seconds>0'"), 0));
}

TEST_F(ResultFiles, AMigrationThatCannotBeWrittenLeavesTheFile) {
  restore("4b0cf4c", "results.csv");
  const std::string before = read("results.csv");
  environment =
      fmt::format("LD_PRELOAD='{}' FAIL=draft", (build_folder() / "tests/libstalls.so").string());
  EXPECT_TRUE(exits(run(0, "nbodymark --backend cpu -N 8 --steps 1"), 1, "Disk quota"));
  EXPECT_EQ(read("results.csv"), before);
  EXPECT_THAT(shell("ls").out, Not(HasSubstr(".part")));
}

TEST_F(ResultFiles, TheCsvAloneShowsWhetherItHoldsTheWholeRun) {
  // Nine rows, so that the last one's count loses a digit when the run ends.
  ASSERT_TRUE(exits(run(2, "nbodymark-allreduce -msglog 2:9 -iter 5 --output r.csv"), 0));
  ASSERT_EQ(rows("r.csv").size(), 9U);
  ASSERT_TRUE(
      exits(shell("cp r.csv whole.csv && sed '$d' r.csv >end.csv && sed 2d r.csv >start.csv"), 0));
  EXPECT_TRUE(exits(gate("whole.csv"), 0));
  for (const char* file : {"end.csv", "start.csv"}) {
    EXPECT_TRUE(exits(gate(file), 3, "has 8 of the 9 or more rows"));
    EXPECT_TRUE(exits(run(0, fmt::format("nbodymark-report import {} >imported.csv", file)), 0));
    EXPECT_TRUE(exits(gate("imported.csv"), 3));
  }
}

TEST_F(ResultFiles, AReleasedCsvNeedsItsRecordToPass) {
  restore("4b0cf4c", "collectives.csv");
  EXPECT_TRUE(exits(gate("collectives.csv"), 3, "the run record in collectives.runs.jsonl"));
  restore("4b0cf4c", "collectives.runs.jsonl");
  EXPECT_TRUE(exits(gate("collectives.csv"), 0));
}

TEST_F(ResultFiles, AKilledSoakIsIncomplete) {
  kill_when("health/links.csv", 12, "nbodymark-health --checks links --soak 100s");
  EXPECT_THAT(run(0, "nbodymark-report health health").out, HasSubstr("the run is incomplete"));
  ASSERT_TRUE(exits(shell("rm health/*.jsonl health/probes.csv"), 0));
  EXPECT_THAT(run(0, "nbodymark-report health health").out, HasSubstr("the run is incomplete"));
}

TEST_F(ResultFiles, AKilledSearchIsIncomplete) {
  kill_when("r.csv", 2, "nbodymark-sweep --guidelines -msglog 2:20 --output r.csv");
  EXPECT_TRUE(exits(gate("r.csv"), 3, "the run was interrupted"));
}

TEST_F(ResultFiles, NoCredentialReachesAnyFile) {
  environment = "NCCL_PLUGIN=https://bob:hunter2@localhost UCC_LIST='A=1;B=hunter2' PSM3_RDMA=2";
  const Outcome outcome =
      run(2,
          "nbodymark-allreduce --format nccl -b 8 -e 8 --output r.csv -J r.json "
          "--label https://bob:hunter2@localhost/run");
  ASSERT_TRUE(exits(outcome, 0));
  ASSERT_TRUE(exits(run(0, "nbodymark-plot r.csv --output r.html"), 0));
  for (const char* file : {"r.csv", "r.runs.jsonl", "r.json", "r.html"})
    EXPECT_THAT(read(file), Not(HasSubstr("hunter2"))) << file;
  EXPECT_THAT(read("r.runs.jsonl"), HasSubstr(R"("PSM3_RDMA":"2")"));
}

TEST_F(ResultFiles, APageShowsNoLoginThatAReleaseStored) {
  restore("4b0cf4c", "osu.csv");
  restore("4b0cf4c", "osu.runs.jsonl");
  ASSERT_TRUE(exits(shell(R"(sed -i 's|"--output"|"http://a:hunter2@b",&|' osu.runs.jsonl)"), 0));
  ASSERT_TRUE(exits(run(0, "nbodymark-plot osu.csv --output r.html"), 0));
  EXPECT_THAT(read("r.html"), HasSubstr("http://(hidden)@b"));
  EXPECT_THAT(read("r.html"), Not(HasSubstr("hunter2")));
}

TEST_F(ResultFiles, LimitsReplaceOnlyTheirOwnRulesForTheSameThing) {
  for (const char* name : {"health", "site.limits", "results.csv"}) restore("4b0cf4c", name);
  write("vendor.limits", "t_avg_us<=1e6 where operation=pingpong\n");
  for (const std::string name : {"results.csv", "vendor.limits", "health/links.runs.jsonl"}) {
    const std::string before = read(name);
    EXPECT_TRUE(
        exits(run(0, "nbodymark-report health health --write-limits " + name), 2, "overwrite"));
    EXPECT_TRUE(
        exits(run(0, "nbodymark-health --checks noise --write-limits " + name), 2, "overwrite"));
    EXPECT_EQ(read(name), before);
  }
  write("site.limits", read("site.limits") + read("vendor.limits"));
  const Words before = lines_of(read("site.limits"));
  ASSERT_TRUE(
      exits(run(0, "nbodymark-report health health/links.csv --write-limits site.limits"), 0));
  EXPECT_THAT(lines_of(read("site.limits")),
              testing::IsSupersetOf(before.begin() + 1, before.end()));
  EXPECT_EQ(lines_of(read("site.limits")).size(), before.size());
}

TEST_F(ResultFiles, UnlikeRunsStayApartInACopyWithoutItsRecords) {
  for (const char* variables : {"UCX_TLS=sm", "UCX_TLS=sm,self", "UCX_TLS=sm OMP_NUM_THREADS=1"}) {
    environment = variables;
    ASSERT_TRUE(exits(run(2, "nbodymark-bcast -msgsize 8 -iter 2 --output a.csv"), 0));
  }
  write("copy.csv", read("a.csv"));
  for (const std::string file : {"a.csv", "copy.csv"})
    EXPECT_EQ(distinct(parse_csv(run(0, "nbodymark-report summary --csv " + file).out), "launches"),
              (Texts{"1", "2"}));
}

TEST_F(ResultFiles, PlotsAndPagesReplaceOnlyTheirOwnKind) {
  restore("eb4db84", "pairs.csv");
  std::filesystem::create_symlink("pairs.csv", path("link.png"));
  write("index.html", "<html>my own</html>");
  write("photo.png", "\x89PNG\r\n\x1a\nof another program");
  for (const char* name : {"link.png", "index.html", "photo.png"}) {
    const std::string before = read(name);
    EXPECT_TRUE(
        exits(run(0, fmt::format("nbodymark-plot pairs.csv --output {}", name)), 2, "overwrite"));
    EXPECT_EQ(read(name), before);
  }
  // A second name for the old file shows that it was replaced, and not written over.
  ASSERT_TRUE(exits(run(0, "nbodymark-plot pairs.csv --output p.pdf && ln p.pdf old.pdf"), 0));
  ASSERT_TRUE(exits(run(0, "nbodymark-plot pairs.csv --output p.pdf"), 0));
  EXPECT_FALSE(std::filesystem::equivalent(path("p.pdf"), path("old.pdf")));
}

}  // namespace
}  // namespace nbodymark::test
