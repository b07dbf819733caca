#include <fmt/format.h>

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

class Profile : public Scratch {
 protected:
  static std::string helper(const std::string& name) { return build_folder() / "tests" / name; }

  [[nodiscard]] Outcome profile(int ranks, const std::string& mode,
                                const std::string& flags = "") const {
    return run(ranks,
               fmt::format("nbodymark-profile {} '{}' {}", flags, helper("sample-app"), mode));
  }

  /// As "CALLS of BYTES on RANKS", for each row of the function.
  [[nodiscard]] std::string calls_of(const std::string& function,
                                     const std::string& file = "profile.calls.csv") const {
    std::vector<std::string> lines;
    for (const Row& row : where(rows(file), "function", function))
      lines.push_back(fmt::format("{} of {} on {}", row["calls"], row["bytes"], row["ranks"]));
    return fmt::format("{}", fmt::join(lines, "; "));
  }
};

TEST_F(Profile, CountsEachCallOnceAndLeavesTheOutputAlone) {
  const Outcome outcome = profile(3, "mixed", "--label night --param size=20");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_EQ(outcome.out, "6\n");
  EXPECT_THAT(outcome.err, Not(HasSubstr("nbodymark")));
  EXPECT_EQ(calls_of("MPI_Sendrecv"), "15 of 800 on 3");
  EXPECT_EQ(calls_of("MPI_Send"), "3 of 0 on 3");
  EXPECT_EQ(calls_of("MPI_Startall"), "12 of 12 on 3");
  EXPECT_EQ(calls_of("MPI_Allgather"), "3 of 16 on 3");
  EXPECT_EQ(calls_of("MPI_Bcast"), "3 of 6 on 1");
  EXPECT_EQ(calls_of("MPI_Allreduce"), "21 of 80 on 3");
  const Row row = rows("profile.csv").at(0);
  EXPECT_EQ(row["calls"], "75");  // those 57, 6 that prepare requests, and 12 waits
  EXPECT_EQ(row["ranks"] + row["label"] + row["size"], "3night20");
  EXPECT_LE(row.number("mpi_seconds"), row.number("runtime"));
}

TEST_F(Profile, CountsFortransThreeBindings) {
  if (!std::filesystem::exists(helper("fortran-app-MPI"))) GTEST_SKIP() << "there is no mpif90";
  for (const std::string binding : {"MPIF_H", "MPI", "MPI_F08"}) {
    const Outcome outcome = run(2, fmt::format("nbodymark-profile --output {}.csv '{}'", binding,
                                               helper("fortran-app-" + binding)));
    ASSERT_TRUE(exits(outcome, 0));
    EXPECT_EQ(outcome.out, "3\n");
    EXPECT_EQ(calls_of("MPI_Allreduce", binding + ".calls.csv"), "14 of 80 on 2") << binding;
    EXPECT_EQ(calls_of("MPI_Send", binding + ".calls.csv"), "3 of 40 on 2") << binding;
    EXPECT_EQ(rows(binding + ".csv").at(0)["calls"], "20") << binding;
  }
}

TEST_F(Profile, CountsThreadsThatHaveEnded) {
  ASSERT_TRUE(exits(profile(2, "threads"), 0));
  EXPECT_EQ(calls_of("MPI_Sendrecv"), "120 of 4 on 2");
  const Row row = rows("profile.csv").at(0);
  EXPECT_LE(row.number("mpi_seconds"), row.number("runtime"));
}

TEST_F(Profile, AMillionSizesTakeLittleMemoryAndKeepTheirTotals) {
  const Outcome outcome = profile(1, "sizes");
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_LT(std::stod(outcome.out), 2048);
  double calls = 0;
  double bytes = 0;
  for (const Row& row : rows("profile.calls.csv")) {
    calls += row.number("calls");
    bytes += row.number("total_bytes");
  }
  EXPECT_EQ(calls, 1e6);
  EXPECT_EQ(bytes, 1e6 * (1e6 - 1) / 2);
}

TEST_F(Profile, FindsTheLateRankAndThePower) {
  write("sys/class/hwmon/hwmon0/name", "power_meter\n");
  write("sys/class/hwmon/hwmon0/power1_average", "400000000\n");
  write("sys/class/hwmon/hwmon0/power1_average_interval", "1\n");
  ASSERT_TRUE(exits(profile(2, "late", "--sysfs sys"), 0));
  const Row row = rows("profile.csv").at(0);
  EXPECT_EQ(row["busiest_rank"], "1");
  EXPECT_GE(row.number("busiest_seconds"), 0.99);
  EXPECT_NEAR(row.number("mpi_seconds") / row.number("runtime"), 0.5, 0.2);
  EXPECT_NEAR(row.number("energy_joules"), 400 * row.number("runtime"), 1e-6);
  const std::string summary = run(0, "nbodymark-report summary profile.csv").out;
  EXPECT_THAT(summary, testing::StartsWith("sample-app spent "));
  EXPECT_THAT(summary, HasSubstr("went to MPI_Barrier"));
  EXPECT_THAT(summary, HasSubstr("rank 1 computed"));
  ASSERT_TRUE(exits(run(0, "nbodymark-plot profile.csv --output page.html"), 0));
  EXPECT_THAT(read("page.html"), HasSubstr("went to MPI_Barrier"));
}

TEST_F(Profile, AFailedApplicationKeepsItsExitCodeAndPassesNoGate) {
  EXPECT_TRUE(exits(profile(0, "fails"), 7));
  EXPECT_EQ(rows("profile.csv").at(0)["status"], "failed");
  EXPECT_TRUE(exits(run(0, "nbodymark-report summary profile.csv --require 'runtime<=100'"), 3));
  EXPECT_TRUE(exits(shell(command_line(0, "nbodymark-profile --output killed.csv '" +
                                              helper("sample-app") + "' killed") +
                          "; exit $?"),
                    128 + 9, "without calling MPI_Finalize"));
  EXPECT_FALSE(exists("killed.csv"));
}

TEST_F(Profile, ARankThatFailsAfterRankZeroHasEndedMarksTheRun) {
  EXPECT_NE(profile(2, "last-fails", "--param size=1").exit_code, 0);
  EXPECT_EQ(rows("profile.csv").at(0)["status"], "failed");
}

TEST_F(Profile, WhatCannotBeProfiledIsAnErrorAndNotAnEmptyProfile) {
  const Outcome unwritable = profile(2, "mixed", "--output absent/profile.csv");
  EXPECT_TRUE(exits(unwritable, 2, "absent/profile.csv"));
  EXPECT_EQ(unwritable.out.find("3\n"), std::string::npos);
  EXPECT_TRUE(exits(run(0, "nbodymark-profile '" + helper("static-app") + "'"), 2, "statically"));
  EXPECT_TRUE(exits(run(0, "nbodymark-profile true"), 1, "no call of MPI_Init"));
  EXPECT_TRUE(exits(run(0, "nbodymark-profile no-such-program"), 2, "no program"));
  EXPECT_TRUE(exits(profile(0, "mixed", "--param runtime=3"), 2, "is reserved"));
  environment = "LD_PRELOAD='" + helper("libanother_mpi.so") + "'";
  EXPECT_TRUE(exits(profile(0, "mixed"), 2, "different MPI libraries"));
  EXPECT_FALSE(exists("profile.csv"));
}

TEST_F(Profile, ASweepTimesOnlyWhatTheApplicationUses) {
  ASSERT_TRUE(exits(profile(2, "mixed"), 0));
  ASSERT_TRUE(exits(run(2, "nbodymark-sweep --profile profile.csv --output here.csv"), 0));
  Texts timed;
  for (const Row& row : rows("here.csv")) timed.insert(row["operation"] + " " + row["bytes"]);
  EXPECT_EQ(timed, (Texts{"sendrecv 12", "sendrecv 800", "allgather 16", "allreduce 80"}));
  const Row same =
      parse_csv(
          run(0, "nbodymark-report whatif profile.csv --from here.csv --to here.csv --csv").out)
          .at(0);
  EXPECT_NEAR(same.number("predict") / rows("profile.csv").at(0).number("runtime"), 1, 1e-9);
  environment = "MV2_ANOTHER_NETWORK=1";
  ASSERT_TRUE(exits(profile(2, "mixed", "--output other.csv"), 0));
  ASSERT_TRUE(exits(run(2, "nbodymark-sweep --profile profile.csv --output there.csv"), 0));
  const std::string what_if = "nbodymark-report whatif other.csv ";
  EXPECT_TRUE(exits(run(0, what_if + "--from there.csv --to here.csv"), 0));
  EXPECT_TRUE(exits(run(0, what_if + "--from here.csv --to there.csv"), 2,
                    "had the MPI library and settings of there.csv"));
  EXPECT_TRUE(exits(run(1, "nbodymark-sweep --profile profile.csv"), 2, "as many ranks"));
}

TEST_F(Profile, TuningSaysSoIfThereIsNothingToGain) {
  ASSERT_TRUE(exits(profile(2, "threads"), 0));
  const Outcome tuned = run(2, "nbodymark-sweep --profile profile.csv --tune=rules");
  EXPECT_TRUE(exits(tuned, 0));
  EXPECT_THAT(tuned.out, HasSubstr("would not speed"));
}

}  // namespace
}  // namespace nbodymark::test
