#include <fmt/format.h>

#include "nbodymark/core/text.hpp"
#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

using testing::ContainsRegex;

constexpr const char* kBriefly = "-n 1 -w 0 --trials 1 --output r.csv";

/// As version 0.1.0 wrote it.
constexpr const char* kOldOpenMpiFile = R"(# Rules for Open MPI's tuned collectives, by nbodymark.
# A rule is: from bytes, algorithm (0 is the default), fan-out, segment bytes.
3 # collectives
7 3 # Bcast, and its blocks
  1 1 # from ranks, and rules
    0 0 0 0
  4 7 # from ranks, and rules
    0 0 0 0
    4 2 4 32768 # chain/32K
    6145 0 0 0
    8192 6 4 0 # binomial
    8193 0 0 0
    12288 4 4 0 # split_binary_tree
    131073 0 0 0
  5 1 # from ranks, and rules
    0 0 0 0
2 3 # Allreduce, and its blocks
  1 1 # from ranks, and rules
    0 0 0 0
  4 3 # from ranks, and rules
    0 0 0 0
    8192 3 4 0 # recursive_doubling
    16385 0 0 0
  5 1 # from ranks, and rules
    0 0 0 0
0 3 # Allgather, and its blocks
  1 1 # from ranks, and rules
    0 0 0 0
  4 3 # from ranks, and rules
    0 0 0 0
    196608 4 4 0 # ring
    393220 0 0 0
  5 1 # from ranks, and rules
    0 0 0 0
)";

class Tuning : public Scratch {
 protected:
  void plant(const std::string& library, const std::string& variables = "") {
    environment =
        fmt::format("LD_PRELOAD='{}' {}", (build_folder() / "tests" / library).string(), variables);
  }
  [[nodiscard]] bool is_open_mpi() const {
    return shell(fmt::format("grep -aq ompi_mpi_comm_world '{}'",
                             (build_folder() / "tests/legal-calls").string()))
               .exit_code == 0;
  }
  /// On the made-up clock.
  [[nodiscard]] Outcome tune(int ranks, const std::string& flags,
                             const std::string& variables = "") {
    plant("libuneven_mpi.so", variables);
    Outcome outcome = run(ranks, fmt::format("nbodymark-sweep --tune=f {} {}", flags, kBriefly));
    environment = "";
    return outcome;
  }
};

class OpenMpiTuning : public Tuning {
 protected:
  void SetUp() override {
    if (!is_open_mpi()) GTEST_SKIP() << "this build has another MPI";
  }
};

TEST_F(Tuning, EveryReplacementGivesTheRightData) {
  // On the made-up clock nothing wins, so nothing is timed again.
  plant("libuneven_mpi.so");
  const Outcome outcome = run(
      3, fmt::format("nbodymark-sweep --guidelines -npmin 3 -r 1 -msgsize 8,70008 {}", kBriefly));
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out, testing::StartsWith("No performance guideline is violated."));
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
      run(2, fmt::format("nbodymark-sweep --tune=\"a site's\" Bcast -msgsize 2K,4K,8K,16K,32K {}",
                         kBriefly));
  ASSERT_TRUE(exits(outcome, 3, "wrong data from Bcast of 32768 bytes on 2 ranks with algorithm"));
  const std::string fast = is_open_mpi() ? "basic_linear" : "binomial";
  EXPECT_THAT(outcome.out, HasSubstr("has 1 new rule."));
  EXPECT_THAT(outcome.out, ContainsRegex("Bcast +2 +4096 +16384 +" + fast + " +4.00 +4.00 +4.00"));
  EXPECT_THAT(outcome.out, ContainsRegex("Bcast (chain.*|nb): never chosen: it gave wrong data"));
  EXPECT_EQ(where(rows("r.csv"), "options", "algorithm=" + fast + " stage=gain").size(), 3U * 15);

  const auto sweep = [&](int ranks, const char* sizes) {
    return shell(lines_of(outcome.out).at(1) + "; " +
                 command_line(ranks, fmt::format("nbodymark-bcast -n 1 -msgsize {}", sizes)));
  };
  environment = "";
  EXPECT_TRUE(exits(sweep(2, "8,4K,16K,32K"), 0));
  // An algorithm that cannot run shows where the rule holds.
  ASSERT_TRUE(
      exits(shell(is_open_mpi()
                      ? "sed -i -E 's/ 1 ([0-9]+ 0 # basic_linear)/ 99 \\1/' a*"
                      : "sed -i '/<=16384\"/{n;s/Bcast_intra_binomial/Barrier_allcomm_nb/}' a*"),
            0));
  EXPECT_TRUE(exits(sweep(2, "4095,16385"), 0));
  EXPECT_TRUE(exits(sweep(3, "4K -npmin 3"), 0));
  EXPECT_NE(sweep(2, "4K").exit_code, 0);
  EXPECT_NE(sweep(2, "16K").exit_code, 0);
}

TEST_F(Tuning, EveryAlgorithmThatMayBeChosenSuitsEveryLegalCall) {
  // MPICH's ranks spin, which makes many of them slow on few cores.
  const int ranks = is_open_mpi() ? 5 : 3;
  int index = 0;
  for (;; ++index) {
    const Outcome written = run(0, fmt::format("tuning-probe write f {} {}", index, ranks));
    ASSERT_TRUE(exits(written, 0));
    if (written.out.empty()) break;
    const auto lines = lines_of(written.out);
    EXPECT_TRUE(
        exits(shell(lines.at(0) + "; " + command_line(ranks, "legal-calls " + lines.at(1))), 0))
        << index;
  }
  EXPECT_GE(index, 5);
}

TEST_F(Tuning, AnotherOperationRankCountOrSizeKeepsTheRules) {
  ASSERT_TRUE(exits(tune(2, "Bcast -msgsize 4K,8K,16K"), 0));
  const std::string first = read("f");
  for (const auto& [ranks, flags] : {std::pair{2, "Allreduce -msgsize 4K"},
                                     {3, "Bcast -npmin 3 -msgsize 8"},
                                     {2, "Bcast -msgsize 8"}}) {
    const Outcome outcome = tune(ranks, flags);
    EXPECT_THAT(outcome.out, HasSubstr("has 0 new rules, and keeps 1 ")) << outcome;
    EXPECT_THAT(lines_of(outcome.out).at(1), testing::StartsWith("export "));
    EXPECT_EQ(read("f"), first) << flags;
  }
}

TEST_F(Tuning, ARuleCoversOnlySizesThatWereTimedClosely) {
  const std::string gains = tune(2, "Bcast -msgsize 4K,16K").out;
  EXPECT_THAT(gains, ContainsRegex("Bcast +2 +4096 +4096 "));
  EXPECT_THAT(gains, ContainsRegex("Bcast +2 +16384 +16384 "));
  // Alltoallv's rule holds for all sizes.
  EXPECT_THAT(tune(2, "Alltoallv -msgsize 64,128").out, HasSubstr("has 0 new rules"));
  const std::string doublings = "64,128,256,512,1K,2K,4K,8K,16K,32K,64K,128K,256K,512K";
  EXPECT_THAT(tune(2, "Alltoallv -msgsize " + doublings).out,
              ContainsRegex("Alltoallv +2 +0 +any "));
  EXPECT_THAT(tune(2, "Alltoallv -msgsize 64").out, HasSubstr("keeps 3 "));
}

TEST_F(Tuning, AFileThatIsNotOursIsRefusedBeforeAnythingIsTimed) {
  ASSERT_TRUE(exits(tune(2, "Bcast -msgsize 8"), 0));
  EXPECT_THAT(tune(2, "Bcast -msgsize 8").out, Not(HasSubstr("export")));
  const std::string ours = read("f");
  const std::string results = read("r.csv");
  for (const std::string& text :
       {results, read("r.runs.jsonl"), ours + "# Ask Kim before you change this.\n",
        ours.substr(0, ours.size() - 20), std::string("1\n7 1\n1 1\n0 6 0 0\n"),
        std::string("{\n \"collective=bcast\": {}\n}\n"), std::string("\x1f\x8b\0\0", 4)}) {
    write("f", text);
    const char* cause = text[0] == '\x1f' ? "f is not UTF-8" : "would overwrite f, but";
    EXPECT_TRUE(exits(run(0, "nbodymark-sweep --tune=f Bcast --output r.csv"), 2, cause)) << text;
    EXPECT_EQ(read("f"), text);
  }
  EXPECT_EQ(read("r.csv"), results);
}

TEST_F(Tuning, TheExportLineHasTheSettingsThatChoseTheAlgorithms) {
  using Words = std::vector<std::string>;
  const Words settings =
      is_open_mpi() ? Words{"OMPI_MCA_coll='^han'", "OMPI_MCA_coll_hcoll_enable=0",
                            "OMPI_MCA_coll_adapt_priority=1",
                            "OMPI_MCA_coll_tuned_bcast_algorithm_knomial_radix=2"}
                    : Words{"MPIR_CVAR_IBCAST_TREE_KVAL=3", "MPICH_DEVICE_COLLECTIVES=none"};
  const Outcome outcome =
      tune(2, "Bcast -msgsize 4K",
           join(settings, " ") + " OMPI_MCA_coll_site_token=secret MPIR_CVAR_SITE_TOKEN=secret");
  for (const std::string& setting : settings)
    EXPECT_THAT(lines_of(outcome.out).at(1), HasSubstr(' ' + setting));
  EXPECT_THAT(outcome.out + read("f"), Not(HasSubstr("secret")));
  if (!is_open_mpi()) return;  // MPICH's file has no place for them
  EXPECT_THAT(tune(2, "Reduce -msgsize 8").out, HasSubstr(" OMPI_MCA_coll='^han'"));
  EXPECT_TRUE(
      exits(tune(2, "Reduce -msgsize 8", "OMPI_MCA_coll=^sm"), 2, "with OMPI_MCA_coll=^han"));
}

TEST_F(OpenMpiTuning, AnOldFileKeepsItsSafeRulesAndLosesTheOthersAloud) {
  write("f", kOldOpenMpiFile);
  const Outcome outcome = tune(4, "Allreduce -npmin 4 -msgsize 12288");
  ASSERT_TRUE(exits(outcome, 0));
  for (const char* rule : {"Bcast on 4 ranks from 4 to 6144 bytes by chain/32K",
                           "Bcast on 4 ranks from 12288 to 131072 bytes by split_binary_tree",
                           "Allgather on 4 ranks from 49152 to 98304 bytes by ring"})
    EXPECT_THAT(outcome.out, HasSubstr(fmt::format("The rule for {} was removed", rule)));
  const std::string file = read("f");
  EXPECT_THAT(file, HasSubstr("0 0 0 0\n    8192 6 4 0 # binomial\n    8193 0 0 0\n  5 1"));
  // The default won at the one size that was timed.
  EXPECT_THAT(file, HasSubstr("8192 3 4 0 # recursive_doubling\n    12288 0 0 0\n"
                              "    12289 3 4 0 # recursive_doubling\n    16385 0 0 0\n"));
  EXPECT_TRUE(exits(
      shell(lines_of(outcome.out).at(1) + "; " + command_line(4, "legal-calls bcast allgather")),
      0));
}

TEST_F(OpenMpiTuning, NoAdviceTakesGpuBuffersOutOfTheirStaging) {
  EXPECT_TRUE(exits(tune(2, "Bcast", "OMPI_MCA_coll_tuned_priority=100"), 2, "stages GPU buffers"));
  const Outcome outcome = tune(2, "Bcast", "OMPI_MCA_coll=^sm OMPI_MCA_coll_adapt_priority=50");
  EXPECT_TRUE(exits(outcome, 2, "Set OMPI_MCA_coll=^sm,adapt "));
  EXPECT_THAT(outcome.err, Not(HasSubstr("priority")));
}

/// From coll_han_module.c and coll_han_subcomms.c of Open MPI 5.0.10, where its priority is 35.
TEST_F(OpenMpiTuning, HanStandsInTheWayOnlyWhereItRuns) {
  environment = "OMPI_MCA_coll_han_priority=35";
  EXPECT_THAT(run(0, "tuning-probe skip bcast 8 2").out, HasSubstr("OMPI_MCA_coll=^han "));
  for (const char* idle : {"bcast 8 1", "bcast 8 8", "reduce_scatter 8 2"}) {
    const Outcome outcome = run(0, fmt::format("tuning-probe skip {}", idle));
    EXPECT_TRUE(exits(outcome, 0));
    EXPECT_EQ(outcome.out, "") << idle;
  }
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
