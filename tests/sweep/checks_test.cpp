#include <fmt/format.h>

#include "nbodymark/core/text.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

constexpr const char* kCollectives =
    "allreduce,reduce,reduce_scatter,reduce_scatter_block,allgather,allgatherv,gather,gatherv,"
    "scatter,scatterv,alltoall,alltoallv,alltoallw,bcast,iallreduce,ireduce,ireduce_scatter,"
    "ireduce_scatter_block,iallgather,iallgatherv,igather,igatherv,iscatter,iscatterv,ialltoall,"
    "ialltoallv,ialltoallw,ibcast";
constexpr const char* kOthers =
    "pingpong,pingping,sendrecv,exchange,reduce_local,hypercube,uniband,biband,put,get,put_bw,get_"
    "bw,put_bibw";

using Collectives = OnRanks;
NBODYMARK_ON_USUAL_RANKS(Collectives);

TEST_P(Collectives, AllAreRightInBothPlacementsOverSlidingBuffers) {
  const std::string sweep =
      "nbodymark-sweep --format nccl -b 20K -e 80K -f 4 -n 3 -w 0 --output r.csv ";
  // MPICH 4.0.2 crashes in so large an MPI_Reduce in place, unless the root is 0.
  ASSERT_TRUE(exits(run(GetParam(), sweep + "reduce"), 0));
  ASSERT_TRUE(exits(run(GetParam(), fmt::format("{}{} -exclude reduce -r {}", sweep, kCollectives,
                                                GetParam() / 2)),
                    0));
  // As in nccl-tests, Alltoallv's uneven blocks cannot be exchanged in place.
  EXPECT_EQ(where(rows("r.csv"), "status", "ok").size(), (28U * 2 - 1) * 2);
}

class Checks : public Scratch {
 protected:
  void plant(const std::string& variables) {
    environment = fmt::format("LD_PRELOAD='{}' {}",
                              (build_folder() / "tests/libtiring_mpi.so").string(), variables);
    std::filesystem::remove(path("r.csv"));
  }
};

TEST_F(Checks, EveryOperationIsRightWithSlidingBuffersAndRoots) {
  ASSERT_TRUE(exits(
      run(4,
          fmt::format("nbodymark-sweep {},{} -npmin 4 -msgsize 0,12,70000 -iter 3 -window_size 3 "
                      "-off_cache 1 -root_shift on --output r.csv",
                      kCollectives, kOthers)),
      0));
  EXPECT_EQ(where(rows("r.csv"), "status", "ok").size(), 41U * 3);
}

TEST_F(Checks, EveryOperationShowsDataThatGoesAstray) {
  plant("TIRE_AFTER=0");
  ASSERT_TRUE(exits(
      run(2, fmt::format("nbodymark-sweep {},{} -msgsize 256 -iter 2 -window_size 3 --output r.csv",
                         kCollectives, kOthers)),
      3));
  EXPECT_EQ(where(rows("r.csv"), "status", "wrong").size(), 41U);
}

TEST_F(Checks, ALibraryThatFailsAfterItsFirstCallIsFound) {
  for (const char* command :
       {"nbodymark-sweep Allreduce -msgsize 256", "nbodymark-sweep PingPong -msgsize 256",
        "nbodymark-sweep Bcast -msgsize 256 -off_cache 1 -root_shift on",
        "nbodymark-sweep Reduce_local -msgsize 256", "nbodymark-sweep Ialltoall -msgsize 256",
        "nbodymark-sweep --format osu put_latency -m 256:256",
        "nbodymark-sweep --format osu allreduce -m 256:256 -l",
        "nbodymark-sweep --format osu allgather -m 256:256 -l",
        "nbodymark-allreduce --format nccl -b 256 -e 256 -m 2"}) {
    plant("TIRE_AFTER=1");
    EXPECT_TRUE(exits(run(2, fmt::format("{} --output r.csv", command)), 3, "wrong data"))
        << command;
    EXPECT_EQ(rows("r.csv").at(0)["status"], "wrong") << command;
  }
}

TEST_F(Checks, OneStallLeavesTheLaterSizesTheirRepetitions) {
  plant("STALL_AT=1");
  ASSERT_TRUE(
      exits(run(0, "nbodymark-allreduce -msgsize 8,16 -iter 20 -time 3 --output r.csv"), 0));
  EXPECT_LE(rows("r.csv").at(0).number("iterations"), 4);
  EXPECT_EQ(rows("r.csv").at(1)["iterations"], "20");
}

TEST_F(Checks, TheRecordSaysHowManyRowsWerePlanned) {
  for (const auto& [ranks, flags] :
       {std::pair{3, "Bcast Barrier -msglog 18:22 -iter 1 -multi 1 --trials 2"},
        {2, "Gather --format nccl -b 1K -e 2K -f 2 -N 3 -r all"},
        {3, "--pairs -n 2"}}) {
    ASSERT_TRUE(exits(shell("rm -f r.*"), 0));
    ASSERT_TRUE(exits_as_it_found(
        run(ranks, fmt::format("nbodymark-sweep {} --output r.csv", flags)), "\nSlow "));
    // --pairs times a slow pair again, as later trials.
    const Rows planned = flags[0] == '-' ? where(rows("r.csv"), "trial", "1") : rows("r.csv");
    EXPECT_THAT(read("r.runs.jsonl"),
                HasSubstr(fmt::format("\"planned_rows\":{},", planned.size())));
  }
}

TEST_F(Checks, TheMemoryGuardCountsMpisOwnBuffers) {
  // Two buffers of 1 PiB, and 1.25 times that for the library.
  EXPECT_TRUE(exits(run(0, "nbodymark-sweep Alltoall -msglog 50:50"), 2,
                    "4.5 PiB for each rank, with MPI's own"));
}

}  // namespace
}  // namespace nbodymark::test
