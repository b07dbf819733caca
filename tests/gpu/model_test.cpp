// What is decided from tables alone: the short list of variants, and the choice among their times.

#include <gmock/gmock.h>

#include "nbodymark/transport/cuda_mpi_transport.hpp"
#include "src/nbody/backends/cuda/tilings.hpp"
#include "src/nbody/run/variants.hpp"

namespace nbodymark::test {
namespace {

using testing::Contains;
using testing::EndsWith;
using testing::StartsWith;

/// NVIDIA's figures for an H100 SXM: 132 multiprocessors with 128 fp32 and 64 fp64 lanes.
std::vector<std::string> on_h100(std::size_t bodies, Precision precision, int ranks = 1) {
  const GpuTraits h100{132, 128, 64,
                       [](const gpu::Tiling& tiling, Precision) { return 16 / tiling.warps; }};
  std::vector<std::string> names;
  for (const gpu::Tiling& tiling :
       short_list(all_tilings(precision), h100, {bodies, ranks, precision}))
    names.push_back(name_of(tiling));
  return names;
}

TEST(ShortList, BeginsWithTheSymmetricKernelOnceItFillsTheGpu) {
  for (const std::size_t bodies : {1 << 18, 1 << 20, 1 << 24}) {
    EXPECT_THAT(on_h100(bodies, Precision::fp32).front(), StartsWith("symmetric-t1024"));
    EXPECT_THAT(on_h100(bodies, Precision::fp64).front(), StartsWith("symmetric-t512"));
  }
}

TEST(ShortList, TriesASingleLaunchForFewBodies) {
  const auto is_single = testing::MatchesRegex("direct-.*-s1");
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    EXPECT_THAT(on_h100(256, precision).front(), is_single);
    for (std::size_t bodies = 512; bodies <= 8192; bodies *= 2)
      EXPECT_THAT(on_h100(bodies, precision), Contains(is_single));
  }
}

TEST(ShortList, HasSixWithBothKernelsAndShortBlocksForARing) {
  for (const std::size_t bodies : {2, 256, 8192, 1 << 22}) {
    const std::vector<std::string> names = on_h100(bodies, Precision::fp64, 4);
    EXPECT_EQ(names.size(), 6U);
    EXPECT_THAT(names, Contains(StartsWith("symmetric")));
    EXPECT_THAT(names, Contains(EndsWith("-s8")));
  }
}

TEST(FastestCandidate, IsTheFirstUnlessAnotherGainsThreePercent) {
  EXPECT_EQ(fastest_candidate({{100}, {100}, {100}}), 0U);
  EXPECT_EQ(fastest_candidate({{100}, {98}}), 0U);
  EXPECT_EQ(fastest_candidate({{100}, {96}, {95}, {95}}), 2U);
}

TEST(FastestCandidate, IsNotSwayedByTwoRoundsInFive) {
  EXPECT_EQ(fastest_candidate({{100, 900, 100, 900, 100}, {110, 10, 110, 10, 110}}), 0U);
}

TEST(StagingGaps, AreOpenMpisUpToTheirFixes) {
  const auto gaps = [](const std::string& version) {
    const StagingGaps found = staging_gaps(version);
    return std::pair(found.reduce_scatter, found.reduce_scatter_in_place);
  };
  EXPECT_EQ(gaps("Open MPI v4.1.7rc1, package: Open MPI"), std::pair(true, true));
  EXPECT_EQ(gaps("Open MPI v5.0.10, package: Open MPI"), std::pair(true, true));
  EXPECT_EQ(gaps("Open MPI v5.0.11, package: Open MPI"), std::pair(true, false));
  EXPECT_EQ(gaps("Open MPI v6.0.0a1, package: Open MPI"), std::pair(false, false));
  EXPECT_EQ(gaps("MPICH Version: 4.0.2"), std::pair(false, false));
}

}  // namespace
}  // namespace nbodymark::test
