#include <fmt/format.h>

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

using OsuLogs = Scratch;

constexpr const char* kTable =
    "# OSU MPI Reduce Latency Test v7.4\n# Size       Avg Latency(us)\n16    1.50\n32    2.50\n";

TEST_F(OsuLogs, EveryLaunchersFailureFailsTheGate) {
  const auto gate = [&](const std::string& ending) {
    write("a.log", kTable + ending + '\n');
    return run(0, "nbodymark-report summary a.log --require 't_avg_us<=9'").exit_code;
  };
  for (const char* ending :
       {"x1000c0s0b0n0: rank 1 exited with code 1", "flux-job: task(s) exited with exit code 1",
        "[mpiexec@n1] Sending Ctrl-C to processes as requested", "64    -nan"})
    EXPECT_EQ(gate(ending), 3) << ending;
  EXPECT_EQ(gate("osu-1 exited with code 0"), 0);
  EXPECT_EQ(gate("real 0m1.2s\n16 32"), 0);
}

TEST_F(OsuLogs, TheCommandAboveGivesRanksPlacementAndRoot) {
  for (const auto& [command, keys] :
       std::map<std::string, std::string>{{"mpirun -np 8 nice -n 5 osu_reduce", "8 0 0"},
                                          {"srun -n16 ./osu_reduce -l -k fixed:3", "16 1 3"},
                                          {"srun -N 2 nice -n 5 osu_reduce", " 0 0"}}) {
    write("a.log", command + '\n' + kTable);
    write("a.csv", run(0, "nbodymark-report import a.log").out);
    const Row row = rows("a.csv").at(0);
    EXPECT_EQ(fmt::format("{} {} {}", row["ranks"], row["in_place"], row["root"]), keys);
  }
}

TEST_F(OsuLogs, ARunThatWasCutShortStaysSoOnceImported) {
  write("a.log", kTable + std::string("srun: error: n1: task 1: Segmentation fault\n"));
  write("a.csv", run(0, "nbodymark-report import a.log").out);
  EXPECT_EQ(rows("a.csv").size(), 2U);
  EXPECT_TRUE(exits(run(0, "nbodymark-report summary a.csv --require 't_avg_us<=9'"), 3,
                    "from an incomplete run"));
}

}  // namespace
}  // namespace nbodymark::test
