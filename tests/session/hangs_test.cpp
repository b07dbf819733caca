#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

class Hangs : public Scratch {
 protected:
  Outcome run_with(const std::string& variables, int ranks, const std::string& more = "") {
    environment = fmt::format("LD_PRELOAD='{}' {}",
                              (build_folder() / "tests/libstalls.so").string(), variables);
    return run(ranks, "nbodymark-bcast -b 8 -e 8 -n 2 --output r.csv --timeout 2 " + more);
  }
};

TEST_F(Hangs, StartUpEnds) {
  EXPECT_TRUE(exits(run_with("STALL=MPI_Init STALL_RANK=1", 2), 1, "12.0 s in MPI_Init"));
}

TEST_F(Hangs, FinalizeEndsAndTheRowsStay) {
  EXPECT_TRUE(exits(run_with("STALL=MPI_Finalize STALL_RANK=1", 2), 1, "s in MPI_Finalize"));
  EXPECT_EQ(rows("r.csv").size(), 1U);
}

TEST_F(Hangs, ASleeperEndsTheJobWhenAllThatWorkAreStopped) {
  const Outcome outcome = run_with("STALL=stop", 3);
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("no sign of life from rank 0 on .*, rank 1 on "));
}

TEST_F(Hangs, ASleeperOutwaitsLongHealthyWork) {
  // Each trip takes 0.2 s, so the loop outlasts all that a sleeper waits without news.
  environment = fmt::format("LD_PRELOAD='{}' FAULT=slow FAULT_RANK=1",
                            (build_folder() / "tests/libmpi_faults.so").string());
  EXPECT_TRUE(exits(run(3, "nbodymark-sweep PingPong -b 8 -e 8 -n 70 -w 0 --timeout 1"), 0));
}

TEST_F(Hangs, AnIdlePairOutwaitsALongFixedCount) {
  environment = fmt::format("LD_PRELOAD='{}' FAULT=slow FAULT_RANK=2",
                            (build_folder() / "tests/libmpi_faults.so").string());
  write("sizes", "8\n");
  const Outcome outcome = shell(
      fmt::format("timeout 20 {}",
                  command_line(3, "nbodymark-sweep --pairs -msglen sizes -n 500 --timeout 1")));
  EXPECT_THAT(outcome.err, Not(HasSubstr("timed out")));
  EXPECT_EQ(outcome.exit_code, 124);
}

TEST_F(Hangs, AHungWriteIsNamed) {
  const Outcome outcome = run_with("STALL=write", 2);
  EXPECT_TRUE(exits(outcome, 1, "s writing r.csv, at rank 0"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("no sign of life")));
}

TEST_F(Hangs, TheAlarmNeedsNoFileSystem) {
  EXPECT_TRUE(exits(run_with("STALL=MPI_Bcast,mkdir", 2), 1,
                    "in Bcast of 8 bytes, and the file system of"));
}

TEST_F(Hangs, AWaitForTheLockIsNotBlamedOnARank) {
  const int descriptor = open(path("r.csv").c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
  flock whole_file{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  ASSERT_EQ(fcntl(descriptor, F_SETLK, &whole_file), 0);
  const Outcome outcome = run_with("", 2);
  close(descriptor);
  EXPECT_TRUE(exits(outcome, 1, "waiting for another process's lock on r.csv"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("no sign of life")));
}

TEST_F(Hangs, AnInputThatNeverComesIsNamed) {
  ASSERT_TRUE(exits(shell("mkfifo never"), 0));
  EXPECT_TRUE(exits(run(2, "nbodymark --input never --timeout 0.5"), 1, "s reading never"));
}

TEST_F(Hangs, AFullQuotaThatShowsLateFailsTheJob) {
  for (const char* call : {"FAIL=fsync", "FAIL=close"})
    EXPECT_TRUE(exits(run_with(call, 2), 1, "cannot finish writing r.csv: Disk quota")) << call;
}

TEST_F(Hangs, MpiIsToldOfTheWatchdogsThreadUnlessThatSlowsIt) {
  ASSERT_TRUE(exits(run_with("", 0), 0));
  const bool is_open_mpi = read("r.runs.jsonl").find("\"mpi\":\"Open MPI") != std::string::npos;
  EXPECT_TRUE(exits(run_with("FAIL=unless-funneled", 0), is_open_mpi ? 9 : 0));
  EXPECT_TRUE(exits(run_with("FAIL=unless-funneled", 0, "--timeout 0"), 9));
  EXPECT_TRUE(exits(run(0, "nbodymark --backend cpu -N 8 --steps 1 --trials 1"), 0));
}

TEST_F(Hangs, ADashIsNoFile) {
  EXPECT_TRUE(exits(run(0, "nbodymark-bcast --output -"), 2, "name a file"));
  EXPECT_FALSE(exists("-"));
}

}  // namespace
}  // namespace nbodymark::test
