#include <fmt/format.h>

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

using Sweep = OnRanks;
NBODYMARK_ON_USUAL_RANKS(Sweep);

TEST_P(Sweep, EveryOperationIsRightInBothPlacements) {
  ASSERT_TRUE(exits(
      run(GetParam(), "nbodymark-sweep --format nccl -b 1000 -e 1000 -n 1 -w 0 --output r.csv -r " +
                          std::to_string(GetParam() / 2)),
      0));
  const Rows all = rows("r.csv");
  EXPECT_EQ(distinct(all, "operation").size(), GetParam() == 1 ? 11U : 12U);
  EXPECT_EQ(all.size(), 2 * distinct(all, "operation").size());
  EXPECT_EQ(distinct(all, "status"), Texts{"ok"});
}

TEST_P(Sweep, ReduceScatterBlockIsRightInBothPlacements) {
  ASSERT_TRUE(
      exits(run(GetParam(),
                "nbodymark-sweep Reduce_scatter_block --format nccl -b 1K -e 1K --output r.csv"),
            0));
  EXPECT_EQ(where(rows("r.csv"), "status", "ok").size(), 2U);
}

class Sweeps : public Scratch {
 protected:
  void plant(const std::string& fault, int rank) {
    environment = fmt::format("LD_PRELOAD='{}' FAULT={} FAULT_RANK={}",
                              (build_folder() / "tests/libmpi_faults.so").string(), fault, rank);
    std::filesystem::remove(path("r.csv"));
  }
};

TEST_F(Sweeps, PairsTimesEveryPairOnce) {
  ASSERT_TRUE(exits_as_it_found(run(5, "nbodymark-sweep --pairs -b 64 -e 64 -n 2 --output r.csv"),
                                "\nSlow "));
  const Rows first = where(rows("r.csv"), "trial", "1");
  Texts pairs;
  for (const Row& row : first) pairs.insert(row["host_a"] + ' ' + row["host_b"]);
  EXPECT_EQ(first.size(), 10U);
  EXPECT_EQ(pairs.size(), 10U);
  EXPECT_EQ(distinct(first, "status"), Texts{"ok"});
}

TEST_F(Sweeps, PairsNamesASlowRankAndWrongData) {
  const std::string pairs = "nbodymark-sweep --pairs -b 256 -e 256 -n 1 -w 0 --output r.csv";
  plant("slow", 1);
  EXPECT_THAT(run(3, pairs).out, testing::ContainsRegex("Slow rank [^ ]*:1: "));
  EXPECT_THAT(run(0, "nbodymark-report summary r.csv").out,
              testing::ContainsRegex("slow host [^ ]*:1,"));
  plant("flip", 2);
  EXPECT_TRUE(exits(run(3, pairs), 3, "1 element at rank 2 on"));
  EXPECT_EQ(where(where(rows("r.csv"), "trial", "1"), "status", "wrong").size(), 2U);
}

TEST_F(Sweeps, EveryTypeAndReductionThatMpiHas) {
  const Outcome outcome =
      run(2, "nbodymark-allreduce --format nccl -b 4K -e 4K -n 1 -d all -o all --output r.csv");
  // MPICH 4.0 compares unsigned values as signed ones: its MPI_MAX of 1 and 0x80000000 is 1.
  const bool has_that_bug = read("r.runs.jsonl").find("MPICH Version: 4.0") != std::string::npos;
  ASSERT_TRUE(exits(outcome, has_that_bug ? 3 : 0, "lacks the type half"));
  EXPECT_EQ(rows("r.csv").size(), 8U * 4 * 2);
  for (const Row& row : rows("r.csv")) {
    const bool compares_unsigned = row["type"].starts_with('u') && row["redop"].starts_with('m');
    EXPECT_EQ(row["status"], has_that_bug && compares_unsigned ? "wrong" : "ok")
        << row["type"] << ' ' << row["redop"];
  }
}

TEST_F(Sweeps, MethodsThatDifferAreLabelled) {
  ASSERT_TRUE(exits(run(2,
                        "nbodymark-sweep Gather -msglog 10:10 -iter 100 -off_cache -1 -root_shift "
                        "on -sync off -c 2 "
                        "--trials 2 --label -list --output r.csv"),
                    0));
  EXPECT_THAT(
      read("r.csv"),
      testing::StartsWith(
          "operation,transport,timing,options,ranks,hosts,bytes,total_"
          "bytes,type,redop,root,in_place,fusion_bytes,"
          "host_a,host_b,trial,iterations,t_min_us,t_max_us,t_avg_us,p50_"
          "us,p99_us,algbw_gbs,busbw_gbs,wrong,"
          "late_rank,late_host,status,label,run_id,overlap_percent,program,setup_id,run_rows\n"));
  EXPECT_EQ(distinct(rows("r.csv"), "options"), Texts{"off_cache=8:64 root_shift sync=off"});
  EXPECT_EQ(distinct(rows("r.csv"), "trial"), (Texts{"1", "2"}));
  for (const Row& row : rows("r.csv")) {
    EXPECT_LE(row.number("p50_us"), row.number("p99_us"));
    EXPECT_EQ(row["status"], "ok");
  }
}

TEST_F(Sweeps, CorruptionIsFoundInEveryOperationAndNamed) {
  for (const char* fault : {"flip", "lose", "swap"}) {
    plant(fault, 1);
    // Rank 1 must receive: as the root of the first two, and from rank 0 in the rest.
    const Outcome outcome =
        run(2, "nbodymark-sweep -msglog 7:9 -iter 1 --output r.csv -r 1 Reduce Gather");
    ASSERT_TRUE(
        exits(run(2,
                  "nbodymark-sweep -msglog 7:9 -iter 1 --output r.csv Allreduce Bcast Allgather "
                  "Reduce_scatter Alltoall Scatter Sendrecv Exchange PingPong"),
              3));
    const Rows wrong = where(rows("r.csv"), "status", "wrong");
    EXPECT_EQ(distinct(wrong, "operation").size(), 11U) << fault;
    EXPECT_EQ(distinct(wrong, "bytes"), Texts{"256"});
    EXPECT_TRUE(exits(outcome, 3, "wrong data from Reduce of 256 bytes (float) on 2 ranks: "));
    EXPECT_TRUE(exits(outcome, 3, " at rank 1 on " + shell("printf %s $(hostname -s)").out));
  }
}

TEST_F(Sweeps, CorruptionFailsTheNcclTable) {
  plant("flip", 2);
  const Outcome outcome = run(3, "nbodymark-allreduce --format nccl -b 256 -e 256 -n 1");
  EXPECT_TRUE(exits(outcome, 3, "in place) on 3 ranks: 1 element at rank 2"));
  EXPECT_THAT(outcome.out, HasSubstr("# Out of bounds values : 2 FAILED"));
}

TEST_F(Sweeps, TheLateRankIsBlamedAndNotThoseThatWait) {
  // In Bcast nobody waits for a late leaf, so the calls' lengths could not tell.
  for (const auto& [ranks, late] : {std::pair{2, 0}, {3, 2}}) {
    plant("late", late);
    write("sizes", "8\n");
    const Outcome outcome = run(
        ranks, "nbodymark-sweep Allreduce Bcast -npmin 3 -msglen sizes -n 8 -w 0 --output r.csv");
    EXPECT_TRUE(exits(outcome, 0,
                      fmt::format("warning: rank {} on {} arrives late at Allreduce", late,
                                  rows("r.csv").at(0)["late_host"])));
    EXPECT_EQ(distinct(rows("r.csv"), "late_rank"), Texts{std::to_string(late)});
    EXPECT_EQ(count_of(outcome.err, "arrives late"), 2U);
  }
}

TEST_F(Sweeps, AHangEndsTheJobAndKeepsTheFinishedRows) {
  plant("hang", 1);
  EXPECT_TRUE(exits(run(2, "nbodymark-allreduce -msglog 7:9 -iter 1 -T 2 --output r.csv"), 1,
                    "Allreduce of 256 bytes"));
  EXPECT_EQ(distinct(rows("r.csv"), "bytes"), (Texts{"0", "128"}));
}

TEST_F(Sweeps, DefaultSizesThatDoNotFitAreSkippedVisibly) {
  const Outcome outcome = run(0, "nbodymark-bcast -iter 1 -mem 0.003 --output r.csv");
  EXPECT_TRUE(exits(outcome, 0, "skipped: Bcast on 1 rank from 2097152 bytes up"));
  EXPECT_EQ(count_of(outcome.out, "out-of-mem.;"), 2U);
  EXPECT_EQ(distinct(where(rows("r.csv"), "status", "out-of-memory"), "bytes"),
            (Texts{"2097152", "4194304"}));
}

TEST_F(Sweeps, WhatCannotBeDoneIsRefusedByName) {
  write("sizes", "8\n1,024\n");
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"Alreduce", "Alreduce"},
           {"-iter 0", "iter"},
           {"-msglog 50:50 Bcast", "PiB for each rank"},
           {"-msglog 0:22 -mem 0.003", "that -mem allows"},
           {"-msglen sizes", "sizes:2"},
           {"-b abc", "not a size"},
           {"-b 2M -e 1M", "above the last"},
           {"-b 8 -e 1M -i 0", "larger step"},
           {"-b 8 -msglog 3", "one way"},
           {"PingPong", "needs 2 ranks"},
           {"-d half", "lacks the type half"},
           {"-o avg", "lacks the reduction avg"},
           {"-r 1", "the root is 1"},
           {"-u 1", "-u may only be 0"},
           {"-list", "IMB's -list"},
           {"-imb_barrier on", "IMB's -imb_barrier may only be off"},
           {"-map 2x2", "needs 4 ranks"},
           {"-exclude Bcast Bcast", "nothing to run"},
           {"Reduce_local --format nccl", "cannot run in place"},
           {"-J out.json", "--format nccl"},
           {"-R 1", "need --transport nccl"},
           {"-z 1", "nccl-tests' -z"}}) {
    const Outcome outcome = run(0, "nbodymark-sweep --output r.csv " + arguments);
    EXPECT_TRUE(exits(outcome, 2, message)) << arguments;
    EXPECT_EQ(outcome.out, "");
  }
  environment = "NCCL_TESTS_DEVICE=1";
  EXPECT_TRUE(exits(run(0, "nbodymark-bcast"), 2, "NCCL_TESTS_DEVICE"));
  EXPECT_FALSE(exists("r.csv"));
}

TEST_F(Sweeps, APastedGpuCommandNeverTimesTheHost) {
  environment = "CUDA_VISIBLE_DEVICES=";
  EXPECT_TRUE(
      exits(run(0, "nbodymark-allreduce -b 8 -e 128M -f 2 -g 1"), 1, "transport nccl cannot run"));
}

TEST_F(Sweeps, HelpRunsNothing) {
  for (const char* flag : {"--help", "-help", "-h"}) {
    EXPECT_THAT(run(0, std::string("nbodymark-sweep ") + flag).out,
                testing::AllOf(HasSubstr("Examples:"), Not(HasSubstr("# Benchmarking"))));
  }
}

TEST_F(Sweeps, AStepIsReplayedWithHorovodsFusionAndChecked) {
  write("model", "# bytes\n128\n128 # bias\n4K\n64\n");
  const std::string replay =
      "nbodymark-allreduce --tensors model --fusion 0,256,1M -n 2 --output r.csv";
  const Outcome outcome = run(2, replay);
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("sum +0 +4 .*sum +256 +3 .*sum +1048576 +1 "));
  EXPECT_EQ(distinct(rows("r.csv"), "bytes"), Texts{"4416"});
  EXPECT_EQ(where(rows("r.csv"), "status", "ok").size(), 3U);
  // The fault spoils calls of 256 bytes, which only the middle threshold makes.
  plant("flip", 1);
  EXPECT_TRUE(exits(run(2, replay), 3, "at rank 1"));
  EXPECT_EQ(distinct(where(rows("r.csv"), "status", "wrong"), "fusion_bytes"), Texts{"256"});
  write("model", "10\n");
  EXPECT_TRUE(exits(run(0, replay), 2, "--tensors lists bytes"));
}

using SlowSweeps = Scratch;

TEST_F(SlowSweeps, MessagesPastTwoGibibytes) {
  write("sizes", "3G\n");
  ASSERT_TRUE(exits(
      run(2, "nbodymark-sweep Bcast Allreduce -d int8 -msglen sizes -w 0 --output r.csv"), 0));
  EXPECT_EQ(distinct(rows("r.csv"), "bytes"), Texts{"3221225472"});
  EXPECT_EQ(distinct(rows("r.csv"), "status"), Texts{"ok"});
}

}  // namespace
}  // namespace nbodymark::test
