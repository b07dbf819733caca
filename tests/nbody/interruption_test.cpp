#include <fmt/format.h>

#include <algorithm>

#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

class Interruptions : public Scratch {
 protected:
  /// Starts a long run on 2 ranks, and sends `signal` to rank 1 once two rows are written.
  Outcome interrupt(const std::string& signal, const std::string& arguments) {
    environment =
        "sh -c 'echo $$ >pid.${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-$SLURM_PROCID}} && exec env "
        "--default-signal \"$@\"' "
        "sh";
    const Outcome outcome = shell(fmt::format(
        "{} & launcher=$!\n"
        "while kill -0 $launcher && [ \"$(cat results.csv 2>/dev/null | wc -l)\" -lt 3 ]; do sleep "
        "0.05; done\n"
        "kill -{} $(cat pid.1); wait $launcher",
        command_line(2, "nbodymark --backend mpi --threads 1 -N 256 --steps 200 --trials 100000 " +
                            arguments),
        signal));
    EXPECT_EQ(shell("for try in $(seq 100); do grep -qs '^State:.[RSDT]' /proc/$(cat pid.0)/status "
                    "/proc/$(cat pid.1)/status || exit 0; sleep 0.1; done; exit 1")
                  .exit_code,
              0)
        << "a process is left";
    return outcome;
  }
};

TEST_F(Interruptions, AKilledRankLeavesWholeRowsAndAFailure) {
  for (const char* signal : {"TERM", "INT", "KILL"}) {
    std::filesystem::remove(path("results.csv"));
    EXPECT_NE(interrupt(signal, "").exit_code, 0) << signal;
    EXPECT_GE(rows().size(), 2U);
    EXPECT_EQ(distinct(rows(), "status"), Texts{"ok"});
  }
}

TEST_F(Interruptions, EightJobsAtOnceLeaveOneHeaderAndEveryRow) {
  ASSERT_TRUE(
      exits(shell(fmt::format(
                "for job in 1 2 3 4 5 6 7 8; do mkdir $job; OMPI_MCA_orte_tmpdir_base=$PWD/$job {} "
                "$job & done; wait",
                command_line(
                    0, "nbodymark --backend cpu --threads 1 -N 8 --steps 1 --trials 300 --label"))),
            0));
  const Rows all = rows();
  EXPECT_EQ(all.size(), 8U * 300);
  EXPECT_EQ(distinct(all, "label").size(), 8U);
  EXPECT_EQ(distinct(all, "status"), Texts{"ok"});
  EXPECT_EQ(lines_of(read("results.runs.jsonl")).size(), 8U);
}

TEST_F(Interruptions, WithoutLocksOneJobWorksAndSaysWhatToDo) {
  environment = fmt::format("LD_PRELOAD='{}'", (build_folder() / "tests/libno_locks.so").string());
  const Outcome outcome = run(0, "nbodymark --backend cpu -N 8 --steps 1 --trials 3");
  EXPECT_TRUE(exits(outcome, 0, "give each concurrent job its own --output"));
  EXPECT_EQ(count_of(outcome.err, "results.csv cannot be locked"), 1U);
  EXPECT_EQ(rows().size(), 3U);
}

TEST_F(Interruptions, AStoppedRankIsNamedOnce) {
  const Outcome outcome = interrupt("STOP", "--timeout 2");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("no sign of life from rank 1 on " + rows().at(0)["host"]));
  EXPECT_THAT(outcome.err, HasSubstr("MPI N=256"));
  EXPECT_EQ(count_of(outcome.err, "timed out"), 1U);
  EXPECT_THAT(shell("ls -A").out, Not(HasSubstr(".nbodymark-")));
}

TEST_F(Interruptions, ALongHealthyStepIsNoTimeOut) {
  EXPECT_TRUE(exits(run(0,
                        "nbodymark --backend cpu --threads 1 -N 48K --steps 1 --warmup 0 --trials "
                        "1 --timeout 0.1"),
                    0));
}

TEST_F(Interruptions, ResumeCompletesASweepWithItsStepCounts) {
  const std::string sweep =
      "nbodymark --backend cpu,mpi --threads 1 -N 32,64 --trials 3 --label '-a,b' --resume ";
  ASSERT_TRUE(exits(run(2, sweep + "--seconds 0.01"), 0));
  const Words whole = lines_of(read("results.csv"));
  ASSERT_EQ(whole.size(), 13U);
  write("results.csv", fmt::format("{}\n{}\n{}\n{}\n{}", whole[0], whole[1], whole[2], whole[3],
                                   whole[4].substr(0, 30)));

  ASSERT_TRUE(exits(run(2, sweep + "--seconds 0.01"), 0, "results.csv:5: this row is incomplete"));
  ASSERT_TRUE(exits(shell("sed -i 5d results.csv"), 0));
  Texts trials;
  for (const Row& row : rows()) trials.insert(row["backend"] + row["N"] + '/' + row["trial"]);
  EXPECT_EQ(rows().size(), 12U);
  EXPECT_EQ(trials.size(), 12U);
  EXPECT_EQ(distinct(where(where(rows(), "N", "32"), "backend", "MPI"), "steps").size(), 1U);

  ASSERT_TRUE(
      exits(run(2, sweep + "--seconds 0.01 --save-state end.csv"), 0, "12 trials are already in"));
  EXPECT_EQ(rows().size(), 12U);
  EXPECT_EQ(rows("end.csv").size(), 64U);
  for (const char* other : {"--seconds 0.002", "--seconds 0.01 --seed 2"})
    ASSERT_TRUE(exits(run(2, sweep + other), 0));
  EXPECT_EQ(rows().size(), 36U);
}

TEST_F(Interruptions, AResumedTrialMustEndAsTheSameBuildsEarlierOnes) {
  const std::string sweep = "nbodymark --backend cpu -N 32 --steps 1 --resume --trials ";
  ASSERT_TRUE(exits(run(0, sweep + "1"), 0));
  EXPECT_THAT(run(0, sweep + "2").out, HasSubstr("across trials: agree (1 compared)"));

  ASSERT_TRUE(exits(
      shell(fmt::format("sed -i s/{}/0x0123456789abcdef/ results.csv", rows().at(0)["state_hash"])),
      0));
  EXPECT_TRUE(exits(run(0, sweep + "3"), 3, "an earlier trial ended in 0x0123456789abcdef"));
  ASSERT_TRUE(
      exits(shell(R"(sed -i '$d' results.csv && sed -i 's/"compiler":"/&other/' *.jsonl)"), 0));
  EXPECT_TRUE(exits(run(0, sweep + "3"), 0));
}

TEST_F(Interruptions, ResumeDoesNotForgetAWrongRow) {
  const std::string sweep = "nbodymark --backend cpu -N 32 --steps 1 --trials 1 --resume";
  ASSERT_TRUE(exits(run(0, sweep), 0));
  ASSERT_TRUE(exits(shell("sed -i s/,ok,/,wrong,/ results.csv"), 0));
  EXPECT_TRUE(exits(run(0, sweep), 3, "an earlier trial"));
}

}  // namespace
}  // namespace nbodymark::test
