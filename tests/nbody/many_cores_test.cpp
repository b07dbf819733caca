// What a step costs beside its arithmetic on nodes larger than any at hand, by counting.

#include <algorithm>
#include <iostream>
#include <set>

#include "kernels/cpu/kernels.hpp"
#include "nbodymark/comm/affinity.hpp"
#include "src/nbody/backends/cpu_device.hpp"
#include "src/nbody/backends/patch_plan.hpp"
#include "src/nbody/backends/row_plan.hpp"
#include "tests/nbody/device_check.hpp"

namespace nbodymark::test {
namespace {

// Measured on two cores of a Xeon (Emerald Rapids), in fp64; see docs/performance.md.
constexpr double kPairNs = 0.57;
constexpr double kSignalNs = 275;  // from a store on one core to a load on another
constexpr double kLineNs = 17;     // for each of many lines that one core writes and another reads
constexpr double kRowPairs = 16;   // what starting and ending a row costs
constexpr double kRealsInLine = 8;

constexpr std::size_t kBodies = 8192;
constexpr double kEvaluations = 4;  // in a step of RK4

double pairs_in(const std::vector<Patch>& piece) {
  double pairs = 0;

  for (const Patch& patch : piece) {
    for (std::size_t row = patch.rows.begin; row < patch.rows.end; ++row) {
      pairs += static_cast<double>(patch.columns.end -
                                   std::clamp(row + 1, patch.columns.begin, patch.columns.end));
    }
  }
  return pairs;
}

TEST(PatchPlan, On128ThreadsIsBalancedAndFarSmallerThanACopyEach) {
  constexpr std::size_t kMany = 65536;
  constexpr double kPairs = kMany * (kMany - 1) / 2.0;
  const PatchPlan plan(kMany, kMany, true, 128);
  double total = 0;
  for (const auto& piece : plan.pieces) {
    total += pairs_in(piece);
    EXPECT_LT(pairs_in(piece), kPairs / 128);
  }
  EXPECT_EQ(total, kPairs);
  EXPECT_LT(plan.scratch_reals, 3 * kMany * 128 / 3);
}

TEST(RowShare, IsBalancedOnAnyNumberOfThreads) {
  for (const std::size_t bodies : {kBodies, std::size_t{10'000}}) {
    for (int threads = 1; threads <= 512; ++threads) {
      std::size_t most = 0;
      std::size_t total = 0;
      for (int thread = 0; thread < threads; ++thread) {
        const RowShare share(bodies, bodies, thread, threads);
        std::size_t pairs = (share.bottom - share.top) * bodies +
                            (share.begun.bottom - share.begun.top) * share.begun.column;
        if (const auto [top, bottom, column] = share.finished; column > 0)
          pairs += (bottom - top) * (bodies - column);
        most = std::max(most, pairs);
        total += pairs;
      }
      ASSERT_EQ(total, bodies * bodies) << threads;
      ASSERT_LE(most * threads, total + total / 200) << threads;
    }
  }
}

/// Signals one after another, from the last thread's report to the caller's.
int levels_below(int thread, int threads, std::multiset<int>& reached) {
  reached.insert(thread);
  int levels = 0;
  for (const int child : ThreadTeam::children_of(thread, threads))
    levels = std::max(levels, 1 + levels_below(child, threads, reached));
  return levels;
}

class ManyCores : public testing::TestWithParam<int> {
 protected:
  void expect_under_a_tenth(const std::string& what, double evaluation_ns) const {
    const double arithmetic_ns = kPairNs * kBodies * (kBodies - 1) / 2 / threads_;
    std::cout << fmt::format("{} threads: {}, {:.1f}% of the arithmetic\n", threads_, what,
                             100 * evaluation_ns / arithmetic_ns);
    EXPECT_LT(evaluation_ns, arithmetic_ns / 10) << what;
  }

  int threads_ = GetParam();
  PatchPlan plan_{kBodies, kBodies, true, threads_};
};

TEST_P(ManyCores, BarriersTakeUnderATenth) {
  const auto team = std::make_shared<ThreadTeam>(std::vector<CpuSet>(threads_, thread_cpus()));
  const auto device = make_cpu_device({Precision::fp64, ForceKernel::symmetric, 1e-4},
                                      cpu::available_isas().front(), kAccelerationVariant, team);
  std::uint64_t barriers = 0;
  team->keep_ready([&] {
    Simulation simulation(
        {*device, nullptr, {kBodies, 1, Precision::fp64}, 0, ForceKernel::symmetric},
        ExchangeKind::none, integrators().front(), {.dt = 1e-3, .softening = 0.01, .gravity = 1},
        rounded_sphere(kBodies, Precision::fp64));
    simulation.snapshot();  // which allocates the accumulators
    const std::uint64_t before = team->barriers();
    simulation.step();
    barriers = team->barriers() - before;
  });
  EXPECT_EQ(barriers, 3 * kEvaluations);  // the pairs, their sums, and the update

  std::multiset<int> reached;
  const int signals = 1 + levels_below(0, threads_, reached);
  EXPECT_EQ(reached.size(), threads_);
  EXPECT_EQ(std::set(reached.begin(), reached.end()).size(), threads_);
  expect_under_a_tenth(fmt::format("{} barriers a step, of {} signals each", barriers, signals),
                       static_cast<double>(barriers) / kEvaluations * signals * kSignalNs);
}

TEST_P(ManyCores, ImbalanceTakesUnderATenth) {
  ASSERT_EQ(plan_.pieces.size(), threads_);
  double most = 0;
  double all_pairs = 0;
  double all_work = 0;
  for (const auto& piece : plan_.pieces) {
    double work = pairs_in(piece);
    all_pairs += work;
    for (const Patch& patch : piece)
      work += kRowPairs * static_cast<double>(patch.rows.end - patch.rows.begin);
    most = std::max(most, work);
    all_work += work;
  }
  EXPECT_EQ(all_pairs, kBodies * (kBodies - 1) / 2.0);
  expect_under_a_tenth("the slowest thread's work above the mean",
                       kPairNs * (most - all_work / threads_));
}

TEST_P(ManyCores, AccumulatorsTakeUnderATenth) {
  const auto lines = [](const Patch::Side& side) {
    return 3 * static_cast<double>(side.end - side.begin) / kRealsInLine;
  };
  double most_written = 0;
  for (const auto& piece : plan_.pieces) {
    double written = 0;
    for (const Patch& patch : piece)
      written += lines(patch.columns) + (patch.rows_have_own_sums() ? lines(patch.rows) : 0);
    most_written = std::max(most_written, written);
  }
  double most_read = 0;
  for (const auto& shares : plan_.shares) {
    double read = 0;
    for (const PatchPlan::Share& share : shares) read += lines(share);
    most_read = std::max(most_read, read);
  }
  expect_under_a_tenth(fmt::format("at most {} lines written and {} read", most_written, most_read),
                       kLineNs * (most_written + most_read) / 2);
}

INSTANTIATE_TEST_SUITE_P(Threads, ManyCores, testing::Values(64, 128, 256),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace nbodymark::test
