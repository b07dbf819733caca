#include <fmt/format.h>

#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

using testing::ContainsRegex;

class Tuning : public Scratch {
 protected:
  void plant(const std::string& library, const std::string& variables = "") {
    environment =
        fmt::format("LD_PRELOAD='{}' {}", (build_folder() / "tests" / library).string(), variables);
  }
  [[nodiscard]] bool is_open_mpi() const {
    return read("r.runs.jsonl").find("Open MPI") != std::string::npos;
  }
};

constexpr const char* kBriefly = "-n 1 -w 0 --trials 1 --output r.csv";

TEST_F(Tuning, EveryReplacementGivesTheRightData) {
  // On the made-up clock nothing wins, so nothing is timed again.
  plant("libuneven_mpi.so");
  const Outcome outcome = run(
      3, fmt::format("nbodymark-sweep --guidelines -npmin 3 -r 1 -msgsize 8,70008 {}", kBriefly));
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out, testing::StartsWith("No guideline is broken."));
  // 24 replacements, and the default, the control and two halves of each of 9 operations.
  EXPECT_EQ(where(rows("r.csv"), "status", "ok").size(), (24U + 3 * 9) * 2);
}

TEST_F(Tuning, AReplacementThatGivesWrongDataIsNamed) {
  plant("libmpi_faults.so", "FAULT=flip FAULT_RANK=1");
  const Outcome outcome =
      run(2, fmt::format("nbodymark-sweep --guidelines Bcast -msgsize 512 {}", kBriefly));
  EXPECT_TRUE(
      exits(outcome, 3, "Bcast of 512 bytes on 2 ranks with replacement Scatter+Allgather"));
  EXPECT_EQ(distinct(where(rows("r.csv"), "status", "wrong"), "options"),
            (Texts{"replacement=2_pieces", "replacement=Scatter+Allgather"}));
}

TEST_F(Tuning, APlantedDelayIsAViolation) {
  plant("libuneven_mpi.so", "DELAYED_BYTES=64 DELAY_US=15000");
  const Outcome outcome =
      run(2, "nbodymark-sweep --guidelines Bcast -msgsize 32,64,96 -n 1 -w 0 --trials 3");
  ASSERT_TRUE(exits(outcome, 0));
  const std::string start = "\nviolation: Bcast on 2 ranks, 64 bytes, [0-9.]+ us: ";
  for (const char* winner : {"Scatter\\+Allgather", "2_pieces", "96 bytes"})
    EXPECT_THAT(outcome.out, ContainsRegex(fmt::format("{}[^\n]*{} ", start, winner)));
}

TEST_F(Tuning, TheLibraryReadsARuleForTheFastestAlgorithmThatIsRight) {
  plant("libuneven_mpi.so");
  const Outcome outcome =
      run(2, fmt::format("nbodymark-sweep --tune=\"a site's\" Allgather -msgsize 32,64,256,512 {}",
                         kBriefly));
  ASSERT_TRUE(
      exits(outcome, 3, "wrong data from Allgather of 512 bytes on 2 ranks with algorithm"));
  const std::string fast = is_open_mpi() ? "linear" : "brucks";
  EXPECT_THAT(outcome.out, HasSubstr("has 1 rule(s)"));
  EXPECT_THAT(outcome.out, ContainsRegex("Allgather +2 +64 +256 +" + fast + " +4.00 +4.00 +4.00"));
  EXPECT_THAT(outcome.out, ContainsRegex("Allgather (bruck|nb): never chosen: it gave wrong data"));
  EXPECT_EQ(where(rows("r.csv"), "options", "algorithm=" + fast + " stage=gain").size(), 2U * 15);

  const auto sweep = [&](int ranks, const char* sizes) {
    return shell(lines_of(outcome.out).at(1) + "; " +
                 command_line(ranks, fmt::format("nbodymark-allgather -n 1 -msgsize {}", sizes)));
  };
  environment = "";
  EXPECT_TRUE(exits(sweep(2, "8,64,256,512"), 0));
  // An algorithm that cannot run shows where the rule holds.
  ASSERT_TRUE(exits(
      shell(is_open_mpi() ? "sed -i -E 's/ 1 ([0-9]+ 0 # linear)/ 99 \\1/' a*"
                          : "sed -i '/<=512/{n;s/Allgather_intra_brucks/Barrier_allcomm_nb/}' a*"),
      0));
  EXPECT_TRUE(exits(sweep(2, "63,257"), 0));
  EXPECT_TRUE(exits(sweep(3, "64 -npmin 3"), 0));
  EXPECT_NE(sweep(2, "64").exit_code, 0);
  EXPECT_NE(sweep(2, "256").exit_code, 0);
}

TEST_F(Tuning, NoRowNamesAnAlgorithmThatCannotRunOnThreeRanks) {
  plant("libuneven_mpi.so");
  const Outcome outcome =
      run(3, fmt::format("nbodymark-sweep --tune=f Allgather -npmin 3 -msgsize 8 {}", kBriefly));
  ASSERT_TRUE(exits(outcome, 0));
  const std::string table = read("r.csv");
  EXPECT_THAT(table, HasSubstr("algorithm=ring"));
  for (const char* name : {"recursive_doubling", "neighbor", "two_proc"})
    EXPECT_THAT(table, testing::Not(HasSubstr(name)));
  EXPECT_EQ(outcome.out.find("two_proc: refused by the library on 3 ranks") != std::string::npos,
            is_open_mpi());
}

TEST_F(Tuning, EveryOperationIsTunedOrRefusedBeforeAnythingIsTimed) {
  plant("libuneven_mpi.so");
  const std::string tune = fmt::format("nbodymark-sweep --tune=f -msgsize 8 {}", kBriefly);
  ASSERT_TRUE(exits(run(2, tune + " -include Alltoallv"), 0));
  EXPECT_EQ(distinct(rows("r.csv"), "operation").size(), 11U);
  // Some releases of Open MPI cannot switch it.
  const Outcome outcome = run(2, tune + " Allgatherv");
  EXPECT_TRUE(outcome.exit_code == 0 || exits(outcome, 2, "no choice of algorithm for Allgatherv"));
}

TEST_F(Tuning, ALibraryThatCannotBeTunedSaysWhy) {
  write("f", "kept");
  environment = "OMPI_MCA_coll=^tuned MPIR_CVAR_DEVICE_COLLECTIVES=all";
  EXPECT_TRUE(exits(run(2, "nbodymark-sweep --tune f Bcast Reduce"), 2, " cannot be tuned: its "));
  environment = "OMPI_MCA_coll_tuned_bcast_algorithm=1 MPIR_CVAR_BCAST_INTRA_ALGORITHM=binomial";
  EXPECT_TRUE(exits(run(2, "nbodymark-sweep --tune=f"), 2, "an algorithm is forced"));
  EXPECT_EQ(read("f"), "kept");
}

TEST_F(Tuning, BadUsageIsRefusedBeforeAnythingIsTimed) {
  write("notes", "mine\n");
  for (const auto& [flags, message] : {std::pair{"--tune Bcast Reduce", "the file to write first"},
                                       {"--tune f --output ./f", "the same file"},
                                       {"--tune o.runs.jsonl --output o.csv", "the same file"},
                                       {"--tune notes", "would overwrite notes"},
                                       {"--tune no/f", "cannot write no/f"},
                                       {"--tune f -c 0", "must check the data"},
                                       {"--guidelines -o all", "give one of each"},
                                       {"--guidelines", "need 2 ranks"},
                                       {"--guidelines PingPong", "not PingPong"}})
    EXPECT_TRUE(exits(run(0, fmt::format("nbodymark-sweep {}", flags)), 2, message)) << flags;
}

}  // namespace
}  // namespace nbodymark::test
