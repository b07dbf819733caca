// Jobs that end early: what their heartbeats say, and what health.sbatch makes of srun's messages.

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <future>

#include "nbodymark/diagnose/heartbeat_file.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

using testing::StartsWith;

/// Writes a run of the memory check on the hosts n1 to n4, which have a domain, as `RUN_ID`.
/// `PLANNED` rows above 20 make it incomplete.
constexpr const char* kWriteRun = R"(
  mkdir -p health
  [ -s health/probes.csv ] ||
    echo check,host,part,device,cpu_threads,bytes,trial,triad_gbs,status,run_id,run_rows >health/probes.csv
  for host in 1 2 3 4; do for trial in 1 2 3 4 5; do
    rate=200; [ "n$host" != "$SLOW" ] || rate=100
    echo "memory,n$host.site,numa 0,EPYC,96,1000000000,$trial,$rate.$trial,ok,$RUN_ID,${PLANNED:-20}"
  done; done >>health/probes.csv
  echo "{\"format_version\":1,\"run_id\":\"$RUN_ID\",\"job_id\":\"$SLURM_JOB_ID\"}" >>health/probes.runs.jsonl
)";

class EarlyEnd : public Scratch {
 protected:
  EarlyEnd() { write("run", kWriteRun); }

  /// The exclude list of an incomplete run whose hosts' ranks left these beats.
  std::string excluded(const std::vector<std::vector<Beat>>& beats_by_host) {
    if (!exists("health")) {
      EXPECT_TRUE(exits(shell("RUN_ID=a PLANNED=99 sh run"), 0));
    }
    int host = 0;
    for (const std::vector<Beat>& beats : beats_by_host) {
      std::string text;
      for (const Beat& beat : beats) text += beat.line();
      write(heartbeat_folder("health", "a") / fmt::format("n{}.site", ++host), text);
    }
    const Outcome outcome = run(0, "nbodymark-report health health --exclude");
    EXPECT_TRUE(exits(outcome, 3));
    return outcome.out;
  }

  /// Runs health.sbatch as that job, with these shell commands for srun. Pages take long to draw,
  /// so a stand-in writes its arguments instead.
  Outcome job(int id, const std::string& srun) {
    write("bin/srun", "#!/bin/sh\n" + srun + '\n');
    write("bin/nbodymark-plot", "#!/bin/sh\nfor page; do :; done; echo \"$@\" >\"$page\"\n");
    return shell(fmt::format(
        "chmod +x bin/srun bin/nbodymark-plot; ln -sf '{}' bin; PATH=$PWD/bin:$PATH FOLDER=health "
        "NBODYMARK_BIN=$PWD/bin SLURM_JOB_ID={} SLURM_JOB_NUM_NODES=4 bash '{}'",
        (build_folder() / "bin/nbodymark-report").string(), id,
        (source_folder() / "scripts/slurm/health.sbatch").string()));
  }

  /// The exclude list of a job that srun ends with these messages, after it has written some rows.
  std::string excluded_after(const std::string& messages) {
    write("messages", messages);
    const Outcome outcome =
        job(1, fmt::format("RUN_ID=r{} PLANNED=99 sh run; cat messages >&2; exit 137", ++runs_));
    EXPECT_TRUE(exits(outcome, 3, messages));
    EXPECT_THAT(outcome.out, StartsWith("FAIL"));
    EXPECT_EQ(read("health/verdict.txt"), outcome.out);
    return read("health/exclude.txt");
  }

 private:
  int runs_ = 0;
};

TEST_F(EarlyEnd, ARankThatIsSilentAtSigtermNamesItsHost) {
  const Beat alive{31, 0.001, 0.2};
  EXPECT_EQ(excluded({{alive, alive}, {alive, {30, 0.001}}, {alive, alive}, {alive, alive}}),
            "n2\n");
  write(heartbeat_folder("health", "a") / kTimedOutMarker, "");
  EXPECT_EQ(excluded({}), "");
}

TEST_F(EarlyEnd, SlowWritesExcludeNoHealthyHost) {
  const Beat alive{31, 0.001, 0.88};
  EXPECT_EQ(excluded({{alive}, {{27, 2}}, {{30, 0.001}}, {alive}}), "n3\n");
  EXPECT_EQ(excluded({{{30, 8}}, {{16, 8}}, {{31, 8}}, {{30, 0.001}}}), "");
  const Beat slow{31, 0.3, 0.64};
  EXPECT_EQ(excluded({{slow}, {slow}, {slow}, {{29, 0.3}}}), "n4\n");
}

TEST_F(EarlyEnd, SigkillNamesOnlyAHostThatHadLongBeenSilent) {
  EXPECT_EQ(excluded({{{30}}, {{28}}, {{31}}, {{30}}}), "");
  EXPECT_EQ(excluded({{{30}}, {{30, 0, 0}}, {{31, 0, 0.02}}, {{30}}}), "");  // just after SIGTERM
  EXPECT_EQ(excluded({{{30}}, {{30}}, {{90}}, {{30}}}), "");                 // n3 was killed late
  EXPECT_EQ(excluded({{{30}}, {{30}}, {{31}}, {}}), "");                     // n4 could not write
  EXPECT_EQ(excluded({{{12}}, {{30}}, {{31}}, {{30}}}), "n1\n");
}

TEST_F(EarlyEnd, WaitingForALockedFileExcludesNoHost) {
  environment = fmt::format("LD_PRELOAD='{}' RANKS_PER_HOST=1",
                            (build_folder() / "tests/libmade_up_hosts.so").string());
  auto soak = std::async(std::launch::async, [this] {
    return run(3, "nbodymark-health --checks links --soak 20m --timeout 3");
  });
  while (count_of(read("health/links.csv"), "\n") < 2)
    ASSERT_EQ(soak.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  const int file = open(path("health/links.csv").c_str(), O_WRONLY | O_CLOEXEC);
  flock whole_file{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  EXPECT_EQ(fcntl(file, F_SETLKW, &whole_file), 0);
  const Outcome outcome = soak.get();
  close(file);
  EXPECT_THAT(outcome.out, StartsWith("FAIL")) << outcome;
  environment.clear();
  EXPECT_EQ(excluded({}), "");
}

TEST_F(EarlyEnd, TheScriptNamesTheNodeThatSrunLostFirst) {
  const std::string aborted =
      "srun: Job step aborted: Waiting up to 32 seconds for job step to finish.\n"
      "srun: error: n1: tasks 0-1: Killed\nsrun: error: n2: tasks 2-3: Killed\n";
  EXPECT_EQ(excluded_after("srun: error: n3: task 5: Killed\n" + aborted), "n3\n");
  EXPECT_EQ(run(0, "nbodymark-report health health --exclude").out, "n3\n");
  EXPECT_EQ(excluded_after(aborted + "srun: error: Node failure on n4\n"), "n4\n");
  EXPECT_EQ(excluded_after(aborted), "");
  EXPECT_EQ(excluded_after("srun: error: n3: task 5: Exited with exit code 1\n"
                           "srun: error: n1: task 0: Killed\n"),
            "");
  EXPECT_EQ(excluded_after("srun: error: n1: task 0: Illegal instruction\n"
                           "srun: error: n2: task 1: Illegal instruction\n"
                           "srun: error: n4: task 3: Illegal instruction\n"),
            "");
}

TEST_F(EarlyEnd, TheScriptNamesANodeThatWasDeadAtTheStart) {
  const Outcome outcome = job(1,
                              "echo 'srun: error: Task launch for StepId=1.0 failed on node n2: "
                              "Communication connection failure' >&2; exit 1");
  EXPECT_TRUE(exits(outcome, 3));
  EXPECT_THAT(outcome.out, StartsWith("FAIL"));
  EXPECT_EQ(read("health/exclude.txt"), "n2\n");
}

TEST_F(EarlyEnd, TheScriptLeavesNoEarlierResult) {
  for (const int code : {0, 1, 2}) {
    ASSERT_TRUE(exits(job(1, fmt::format("RUN_ID=r{} sh run", code)), 0));
    ASSERT_THAT(read("health/verdict.txt"), StartsWith("PASS"));
    ASSERT_TRUE(exists("health/report.html"));
    const Outcome outcome = job(1, fmt::format("cp health/verdict.txt during; exit {}", code));
    EXPECT_TRUE(exits(outcome, std::max(code, 1)));
    for (const std::string& text : {outcome.out, read("health/verdict.txt"), read("during")})
      EXPECT_THAT(text, StartsWith("FAIL"));
    EXPECT_FALSE(exists("health/report.html"));
  }
  const Outcome late = job(2, "RUN_ID=late sh run; exit 1");
  EXPECT_TRUE(exits(late, 1));
  EXPECT_THAT(late.out, StartsWith("FAIL"));
}

TEST_F(EarlyEnd, TheScriptJudgesItsOwnRunInASharedFolder) {
  EXPECT_TRUE(exits(job(1, "RUN_ID=a SLOW=n2 sh run; RUN_ID=b SLURM_JOB_ID=11 sh run; exit 3"), 3));
  EXPECT_EQ(read("health/exclude.txt"), "n2\n");
  EXPECT_THAT(read("health/report.html"), HasSubstr("--where run_id=a "));
  EXPECT_TRUE(exits(job(2, "RUN_ID=c sh run; RUN_ID=d SLOW=n3 SLURM_JOB_ID=12 sh run"), 0));
  EXPECT_EQ(read("health/exclude.txt"), "");
  EXPECT_EQ(read("health/job-1/exclude.txt"), "n2\n");
}

}  // namespace
}  // namespace nbodymark::test
