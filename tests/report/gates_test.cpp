#include <fmt/format.h>

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

constexpr const char* kHeader = "backend,N,trial,interactions_per_second,status,label,run_id\n";

/// Five trials at each size, within 1% of `rate`.
std::string launch(const std::string& id, double rate, const std::vector<int>& sizes = {64, 128},
                   const std::string& label = "") {
  std::string text;
  for (const int size : sizes) {
    for (int trial = 1; trial <= 5; ++trial)
      text += fmt::format("MPI,{},{},{},ok,{},{}\n", size, trial, rate * (0.994 + 0.002 * trial),
                          label, id);
  }
  return text;
}

std::string record(const std::string& id, const std::string& planned_rows,
                   const std::string& arguments = "", const std::string& starts_csv = "null") {
  return fmt::format(
      R"({{"run_id":"{}","command":["nbodymark","--trials","5"{}],"ranks":2,"planned_rows":{},"starts_csv":{}}})"
      "\n",
      id, arguments, planned_rows, starts_csv);
}

std::string osu_run(int sizes, double time_us) {
  std::string text = "# OSU MPI Latency Test v7.4\n# Size Avg Latency(us)\n";
  for (int size = 0; size < sizes; ++size)
    text += fmt::format("{} {:.2f}\n", 1 << size, time_us + size / 100.0);
  return text;
}

class Gates : public Scratch {
 protected:
  void save(const std::string& rows, const std::string& records) const {
    write("new.csv", kHeader + rows);
    write("new.runs.jsonl", records);
  }
  [[nodiscard]] Outcome report(const std::string& arguments) const {
    return run(0, "nbodymark-report " + arguments);
  }
  [[nodiscard]] Outcome require(const std::string& flags = "") const {
    return report("summary new.csv --require 'interactions_per_second>1' " + flags);
  }
  [[nodiscard]] Outcome gate() const { return report("compare old.csv new.csv --fail-above 5"); }
  [[nodiscard]] Texts trials_in(const std::string& files) const {
    return distinct(parse_csv(report("summary --csv " + files).out), "trials");
  }
};

TEST_F(Gates, ALaunchWithFewerRowsThanItPlannedPassesNone) {
  write("old.csv", kHeader + launch("a", 100, {64}));
  for (const auto& [planned, code] : {std::pair("10", 3), {"5", 0}, {"4", 0}, {"null", 0}}) {
    save(launch("b", 100, {64}), record("b", planned));
    EXPECT_TRUE(exits(require(), code, code == 3 ? "new.csv has 5 of the 10 or more rows" : ""))
        << planned;
    EXPECT_TRUE(exits(gate(), code, code == 3 ? "did not finish in new.csv" : "")) << planned;
  }
  save(launch("b", 100, {64}) + launch("b", 100, {64}), record("b", "10"));
  EXPECT_TRUE(exits(require(), 3, "has 5 of the 10 or more rows"));
  EXPECT_TRUE(exits(report("summary new.csv"), 0, "the file is truncated"));
  EXPECT_TRUE(exits(report("compare new.csv old.csv --fail-above 5"), 0, "the file is truncated"));
}

TEST_F(Gates, OnlyAWholeResumeOfTheSameWorkCompletesALaunch) {
  for (const auto& [later, code] : std::vector<std::pair<std::string, int>>{
           {record("b", "5", R"(,"--resume")"), 0},
           {record("b", "5", R"(,"--timeout=900","--resume")"), 0},
           {record("b", "6", R"(,"--resume")"), 3},
           {record("b", "6", R"(,"--resume")") + record("c", "0", R"(,"--resume")"), 0},
           {record("b", "5", R"(,"--resume","--sizes","128")"), 3},
           {record("b", "5"), 3}}) {
    save(launch("a", 100, {64}) + launch("b", 100, {128}), record("a", "10") + later);
    EXPECT_TRUE(exits(require(), code)) << later;
  }
}

TEST_F(Gates, ALaunchWithoutRowsCountsUnlessItsCsvIsGone) {
  save(launch("b", 100), record("b", "10") + record("c", "10"));
  EXPECT_TRUE(exits(require(), 3, "has 0 of the 10 or more rows"));
  save(launch("b", 100), record("a", "10", "", "true") + record("b", "10", "", "false"));
  EXPECT_TRUE(exits(require(), 3, "rows of run a"));
  for (const char* starts_csv : {"true", "null"}) {
    save(launch("b", 100), record("a", "10", "", starts_csv) + record("b", "10", "", starts_csv));
    EXPECT_TRUE(exits(require(), 0));
  }
}

TEST_F(Gates, OnlyAFilterOnWholeLaunchesSetsACutOneAside) {
  save(launch("a", 100, {64, 128}, "x") + launch("b", 100, {64}, "y"),
       record("a", "10") + record("b", "10") + record("c", "10", R"(,"--label=z")"));
  for (const auto& [filter, code] : {std::pair("N=128", 3),
                                     {"label=y", 3},
                                     {"label=x --where label=z", 3},
                                     {"label=x", 0},
                                     {"label=x --where N=64", 0},
                                     {"run_id=a", 0}})
    EXPECT_TRUE(exits(require(fmt::format("--where {}", filter)), code)) << filter;
}

TEST_F(Gates, RowsAppendedToTheBaseAreJudgedAlone) {
  std::string history = launch("cut", 100, {64}) + "MPI,64,6,1,wrong,,cut\n";
  for (int night = 0; night < 6; ++night) history += launch(fmt::format("n{}", night), 100);
  write("old.csv", kHeader + history);
  const std::string records = record("cut", "10") + record("n5", "10") + record("b", "10");
  save(history + launch("b", 50), records);
  EXPECT_TRUE(exits(gate(), 3, "2 cases are more than 5% slower"));
  EXPECT_EQ(
      parse_csv(report("compare new.csv old.csv --base old.csv --csv").out).at(0).number("speedup"),
      0.5);
  save(history + launch("b", 100), records);
  EXPECT_TRUE(exits(gate(), 0, "new.csv shares 66 rows with an earlier file"));
  save(history + launch("b", 100, {64}), records);
  EXPECT_TRUE(exits(gate(), 3, "did not finish"));
  save(history, records);
  EXPECT_TRUE(exits(gate(), 3, "contains no new results"));
}

TEST_F(Gates, RunsAppendedToALogAreJudgedAlone) {
  for (const int sizes : {1, 10}) {
    const std::string history = osu_run(sizes, 2) + osu_run(sizes, 2.01) + osu_run(sizes, 2.02);
    write("old.csv", history);
    write("new.csv", history + osu_run(sizes, 4));
    EXPECT_TRUE(exits(gate(), 3, "slower")) << sizes;
  }
}

TEST_F(Gates, AShortLogThatIsAlreadyInTheHistoryIsNothingNew) {
  write("old.csv", osu_run(3, 2) + osu_run(3, 2.01));
  for (const std::string& stale : {osu_run(3, 2.01), read("old.csv")}) {
    write("new.csv", stale);
    EXPECT_TRUE(exits(gate(), 3, "contains no new results"));
  }
  write("new.csv", osu_run(3, 4));
  EXPECT_TRUE(exits(gate(), 3, "slower"));
  write("old.csv", read("old.csv") + osu_run(3, 4.01));
  ASSERT_TRUE(exits(report("accept ./old.csv"), 0));
  EXPECT_TRUE(exits(gate(), 0));
}

TEST_F(Gates, ImportsOfLogsWithOneNameAreSeparateNights) {
  const auto imported = [&](double time_us) {
    write("night.log", osu_run(3, time_us));
    return report("import night.log").out;
  };
  for (int night = 0; night < 9; ++night) {
    const std::string rows = imported((night < 2 ? 2 : 6) + night / 100.0);
    write(fmt::format("nights/{}.csv", night), rows);
    write("joined.csv", (night == 0 ? "" : read("joined.csv")) + rows);
  }
  write("new.csv", imported(6.2));
  for (const std::string history : {"nights", "joined.csv"}) {
    EXPECT_TRUE(exits(report("compare " + history + " new.csv --fail-above 20"), 3)) << history;
    ASSERT_TRUE(exits(report("accept ./" + history), 0));
    EXPECT_TRUE(exits(report("compare " + history + " new.csv --fail-above 20"), 0)) << history;
  }
}

TEST_F(Gates, AChangedChecksumFailsUntilItIsAccepted) {
  const std::string header = "backend,N,precision,interactions_per_second,checksum,run_id\n";
  write("old.csv", header + "MPI,64,fp64,100,-0.5,a\nMPI,64,fp32,100,-0.5,a\n");
  write("new.csv", header + "MPI,64,fp64,100,-0.5000000000001,b\nMPI,64,fp32,100,-0.500001,b\n");
  EXPECT_TRUE(exits(gate(), 0));
  const auto changed = [](const char* id) {
    return fmt::format("MPI,64,fp64,100,-0.500001,{0}\nMPI,64,fp32,100,-0.5,{0}\n", id);
  };
  write("old.csv", read("old.csv") + changed("b") + changed("c"));
  write("new.csv", header + changed("d"));
  EXPECT_TRUE(exits(gate(), 3, "1 case has a different checksum"));
  EXPECT_THAT(gate().out, HasSubstr("a different checksum since run b, 3 runs in all"));
  ASSERT_TRUE(exits(report("accept old.csv"), 0));
  EXPECT_TRUE(exits(gate(), 0));
}

TEST_F(Gates, ARunThatIsWrongOrIncompleteCannotBeAccepted) {
  save(launch("a", 100) + "MPI,64,6,1,wrong,,a\n" + launch("b", 100, {64}), record("b", "10"));
  EXPECT_TRUE(exits(report("accept new.csv"), 2, "run b is incomplete"));
  EXPECT_TRUE(exits(report("accept new.csv a"), 2, "run a is wrong"));
  EXPECT_FALSE(exists("new.csv.accepted"));
}

TEST_F(Gates, TheNightlyJobRepeatsAFailingRunOnce) {
  // The benchmark takes its rates, or the exit code of a crash, from its line of the plan.
  write("bench",
        std::string(
            "read -r rate code status <plan; sed -i 1d plan; echo >>calls\n"
            "[ -s \"$2\" ] || echo backend,N,interactions_per_second,status,run_id >\"$2\"\n"
            "echo MPI,64,$rate,${status:-ok},run$(wc -l <calls) >>\"$2\"; exit ${code:-0}\n"));
  const auto night = [&](const std::string& plan, int code) {
    write("plan", plan);
    EXPECT_TRUE(exits(
        shell(fmt::format("NBODYMARK_BIN='{}' '{}' 'sh bench'", (build_folder() / "bin").string(),
                          (source_folder() / "scripts/slurm/nightly.sbatch").string())),
        code))
        << plan;
    EXPECT_EQ(read("plan"), "");
  };
  for (int at = 0; at < 5; ++at) night("100\n", 0);
  night("50\n100\n", 0);
  night("1 1\n100\n", 0);
  night("1 1\n1 1\n", 1);
  night("100 1 wrong\n", 3);
  EXPECT_THAT(read("tonight/junit.xml"), HasSubstr("<failure"));
  for (int at = 0; at < 2; ++at) night("50\n50\n", 3);
  EXPECT_THAT(read("tonight/verdict.txt"), HasSubstr("since run run13"));
  EXPECT_THAT(read("tonight/junit.xml"), HasSubstr("failures=\"2\""));
  ASSERT_TRUE(exits(report("accept history run16"), 0));
  night("50\n", 0);
}

TEST_F(Gates, RowsThatAreGivenTwiceCountOnce) {
  write("a.csv", kHeader + launch("a", 100));
  write("sorted.csv", kHeader + launch("a", 100, {128, 64}));
  write("joined.csv", read("a.csv") + read("a.csv"));
  write("other.csv", kHeader + launch("b", 100));
  write("bare.csv", "backend,N,interactions_per_second\nMPI,64,100\nMPI,64,100\n");
  write("bare-copy.csv", read("bare.csv"));
  EXPECT_EQ(trials_in("a.csv sorted.csv"), Texts{"5"});
  EXPECT_EQ(trials_in("joined.csv"), Texts{"5"});
  EXPECT_EQ(trials_in("a.csv other.csv"), Texts{"10"});
  EXPECT_EQ(trials_in("a.csv sorted.csv --by file"), Texts{"5"});
  EXPECT_EQ(trials_in("bare.csv bare-copy.csv"), Texts{"2"});

  write("a.log", osu_run(10, 2));
  write("copy.log", read("a.log"));
  write("imported.csv", report("import a.log").out + report("import a.log").out);
  EXPECT_EQ(trials_in("a.log copy.log imported.csv"), Texts{"1"});
}

TEST_F(Gates, RunsThatAgreeByChanceAreNoRepeats) {
  write("a.log", osu_run(1, 2));
  write("b.log", osu_run(1, 2));
  EXPECT_EQ(trials_in("a.log b.log"), Texts{"2"});
  // Each night's log has the same name, so its run has the same run_id.
  write("a.log", osu_run(10, 2));
  const std::string first = report("import a.log").out;
  write("a.log", osu_run(9, 2) + "512 3.00\n");
  write("nights.csv", first + report("import a.log").out);
  EXPECT_EQ(trials_in("nights.csv"), Texts{"2"});
}

TEST_F(Gates, TheRowsAroundZeroBytesAreRead) {
  const std::string zeros(5000, '\0');
  for (const std::string& damage : {zeros, zeros + '\n', "MPI,64,1,1" + zeros + '\n',
                                    "MPI,64,1,1,ok,,a" + zeros + "PI,64,1,1,ok,,a\n"}) {
    save(fmt::format("{}{}{}{}", launch("a", 100), damage, launch("b", 100), zeros), "");
    EXPECT_EQ(trials_in("new.csv"), Texts{"10"});
    EXPECT_TRUE(exits(require(), 0, "new.csv:12: skipped zero bytes"));
  }
  save(launch("b", 100), record("a", "0") + "{\"run" + zeros + record("b", "11"));
  EXPECT_TRUE(exits(require(), 3, "new.runs.jsonl:2: skipped zero bytes"));
  save(launch("b", 100), "");
  write("a.log", osu_run(2, 2) + zeros + "\n64 9.00\n" + osu_run(2, 3));
  EXPECT_EQ(parse_csv(report("import a.log").out).size(), 4U);
  EXPECT_TRUE(exits(report("summary a.log --require 't_avg_us<9'"), 3, "a.log:5: skipped zero"));
  for (const std::string& start :
       {std::string("\xFF\xFE\n\0#\0", 6), std::string("\0#\0 \0\n", 6)}) {
    write("a.log", start);
    EXPECT_TRUE(exits(report("summary a.log"), 2, "UTF-16"));
  }
}

TEST_F(Gates, ResumeReadsTheRowsAroundZeroBytes) {
  const std::string command = "nbodymark --sizes 64 --steps 1 --backend cpu --resume --trials ";
  ASSERT_TRUE(exits(run(0, command + "2"), 0));
  for (const char* file : {"results.csv", "results.runs.jsonl"})
    write(file, read(file) + std::string(300, '\0'));
  EXPECT_TRUE(exits(run(0, command + "3"), 0, "2 trials are already in"));
  EXPECT_EQ(trials_in("results.csv"), Texts{"3"});
}

}  // namespace
}  // namespace nbodymark::test
