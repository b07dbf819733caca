#include <fmt/format.h>

#include "nbodymark/core/text.hpp"
#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

/// Each launch is confined to the first two cores, whose CPUs lscpu names.
class Placement : public Scratch {
 protected:
  void SetUp() override {
    const Words cpus =
        words_of(shell("lscpu -p=CPU,CORE | grep -v '#' | sort -t, -k2,2 -nu | cut -d, -f1").out);
    if (cpus.size() < 2 || cpus[0] != "0" || cpus[1] != "1" ||
        shell("taskset -c 0 true && taskset -c 1 true").exit_code != 0)
      GTEST_SKIP() << "CPUs 0 and 1 are not two cores that this test may use";
  }

  /// Of a launch with these words between the launcher and the program.
  Outcome launch(int ranks, const std::string& before, const std::string& arguments = "") {
    const std::string program = before + ' ' + command_line(0, "nbodymark");
    return shell(fmt::format(
        "rm -f results.csv && taskset -c 0,1 {} --backend mpi -N 512 --steps 1 --trials 1 {}",
        ranks == 0 ? program : join(launch_words(ranks, program), " "), arguments));
  }
  void expect(const Outcome& outcome, const char* threads, const std::string& where) {
    ASSERT_TRUE(exits(outcome, 0));
    EXPECT_EQ(rows().at(0)["cpu_threads"], threads) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr(where));
  }
  bool is_open_mpi() {
    return run(0, "nbodymark --list").out.find("Open MPI") != std::string::npos;
  }
};

TEST_F(Placement, OneRankGetsAllCoresWhateverTheLaunchersDefault) {
  // Open MPI 5 does not bind where it may oversubscribe.
  const Outcome outcome = shell(
      "unset PRTE_MCA_rmaps_default_mapping_policy OMPI_MCA_rmaps_base_oversubscribe; taskset -c "
      "0,1 " +
      command_line(1, "nbodymark --backend mpi -N 512 --steps 1 --trials 1"));
  expect(outcome, "2", "1 rank of 2, pinned to CPUs 0-1;");
}

TEST_F(Placement, FewBodiesGetFewerThreadsUnlessACountIsGiven) {
  const auto threads = [&](const std::string& settings, const std::string& arguments) {
    EXPECT_TRUE(exits(shell(fmt::format("rm -f results.csv && {} taskset -c 0,1 {} --backend cpu "
                                        "-N 3,32,512 --steps 1 --trials 1 {}",
                                        settings, command_line(0, "nbodymark"), arguments)),
                      0));
    std::string counts;
    for (const Row& row : rows()) counts += row["cpu_threads"];
    return counts;
  };
  EXPECT_EQ(threads("", ""), "112");
  EXPECT_EQ(threads("", "--threads 2"), "222");
  EXPECT_EQ(threads("OMP_NUM_THREADS=2", ""), "222");
}

TEST_F(Placement, TasksetIsObeyedEvenWhereItEqualsTheDefault) {
  expect(launch(1, "taskset -c 0"), "1", "pinned to CPUs 0;");
  const Outcome crowded = launch(1, "taskset -c 1", "--threads 2");
  expect(crowded, "2", " CPUs 1;");
  EXPECT_THAT(crowded.err, HasSubstr("oversubscribed: 2 threads on CPUs 1"));
}

TEST_F(Placement, ABindingThatMpirunWasAskedForIsKept) {
  if (!is_open_mpi()) GTEST_SKIP() << "the flags are Open MPI's";
  expect(launch(1, "--bind-to hwthread"), "1", "the binding leaves out 1 of mpirun's cores");
}

TEST_F(Placement, SrunsBindingIsKeptThoughOpenMpiMarksItAsItsOwn) {
  // The parent stands for slurmstepd, which has all of the step's CPUs.
  environment = "OMPI_MCA_orte_bound_at_launch=1";
  expect(launch(0, R"(sh -c 'taskset -c 1 "$@"; exit' sh)"), "1", "pinned to CPUs 1;");
}

TEST_F(Placement, OpenMpsSettingsAreObeyed) {
  environment = "OMP_PLACES='{0},{1}' OMP_PROC_BIND=master";
  const Outcome together = launch(0, "");
  expect(together, "2", "placed by OpenMP on CPUs 0;");
  EXPECT_THAT(together.err, HasSubstr("oversubscribed: 2 threads on CPUs 0"));
  environment = "OMP_PLACES={1}";
  expect(launch(0, ""), "1", "placed by OpenMP on CPUs 1;");
  environment = "OMP_PROC_BIND=false";
  expect(launch(0, ""), "2", "unpinned on CPUs 0-1;");
}

}  // namespace
}  // namespace nbodymark::test
