#include <algorithm>
#include <map>

#include "kernels/cpu/kernels.hpp"
#include "nbodymark/comm/affinity.hpp"
#include "src/nbody/backends/cpu_device.hpp"
#include "src/nbody/backends/patch_plan.hpp"
#include "src/nbody/verify/force_check.hpp"
#include "tests/nbody/device_check.hpp"

namespace nbodymark::test {
namespace {

MakeDevice cpu_with(const std::string& isa, int threads) {
  return [=](const ForceLaw& law) {
    return make_cpu_device(law, isa, std::vector<CpuSet>(threads, thread_cpus()));
  };
}

class Isa : public testing::TestWithParam<std::string> {};

TEST_P(Isa, KernelsMatchThePlainLoopsAtAwkwardSizes) {
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    for (const std::size_t count : {2, 3, 5, 15, 16, 17, 31, 33, 255, 257, 513}) {
      check_device(cpu_with(GetParam(), 1), count, precision, count % 4 == 1 ? 0.01 : 0);
    }
  }
}

TEST_P(Isa, KernelsMatchThePlainLoopsAcrossTiles) {
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    const std::size_t width = cpu::kernels_for(GetParam(), precision).tile_columns;
    check_device(cpu_with(GetParam(), 1), width + 3, precision, 0);
  }
}

/// A sum of many pairs would hide a small error in one of the series' constants. Both kernels run,
/// because on some targets only a second row takes the series.
TEST_P(Isa, OnePairIsRightToRoundingAndUnbiased) {
  const cpu::Kernels kernels = cpu::kernels_for(GetParam(), Precision::fp64);
  constexpr int kDistances = 20'000;
  for (const auto kernel : {kernels.symmetric, kernels.direct}) {
    double mean_roundoffs = 0;
    for (int at = 0; at < kDistances; ++at) {
      const double distance = std::exp2(2.0 * at / kDistances);
      alignas(128) std::array<double, 4 * kBodyQuantum> positions{0, distance};
      alignas(128) std::array<double, 3 * kBodyQuantum> accelerations{};
      positions[3 * kBodyQuantum] = positions[3 * kBodyQuantum + 1] = 1;
      kernel(Pairs::within({Precision::fp64, 2,
                            reinterpret_cast<const std::byte*>(positions.data()), kBodyQuantum,
                            reinterpret_cast<std::byte*>(accelerations.data()), kBodyQuantum}),
             0);
      for (const long double pull : {accelerations[0], -accelerations[1]}) {
        const auto roundoffs = static_cast<double>((pull * distance * distance - 1) * 0x1p53L);
        ASSERT_LE(std::abs(roundoffs), 10) << distance;
        mean_roundoffs += roundoffs / (2 * kDistances);
      }
    }
    EXPECT_NEAR(mean_roundoffs, 0, 0.5);
  }
}

/// On AVX-512: 3 differences and 3 multiply-adds for r²; the estimate, 3 products
/// and 3 (fp64) or 1 multiply-adds for r⁻³; a product and 3 multiply-adds for each body.
TEST(Flops, AreThoseOfTheInnerLoop) {
  if (std::ranges::count(cpu::available_isas(), "AVX3") == 0) GTEST_SKIP() << "no AVX-512";
  const auto flops = [](ForceKernel kernel, Precision precision) {
    return flops_per_interaction(kernel, cpu::kernels_for("AVX3", precision).weight_flops);
  };
  EXPECT_EQ(flops(ForceKernel::direct, Precision::fp64), 9 + 10 + 7);
  EXPECT_EQ(flops(ForceKernel::symmetric, Precision::fp64), (9 + 10 + 14) / 2.0);
  EXPECT_EQ(flops(ForceKernel::symmetric, Precision::fp32), (9 + 6 + 14) / 2.0);
  EXPECT_EQ(flops(ForceKernel::exact, Precision::fp32), 18);
}

TEST_P(Isa, ThePeakProbeCountsTwoFlopsForEachLaneOfEachMultiplyAdd) {
  const std::map<std::string, double> vector_bytes{{"AVX3", 64},  {"AVX2", 32},  {"SSE4", 16},
                                                   {"SSSE3", 16}, {"SCALAR", 0}, {"NEON", 16}};
  if (!vector_bytes.contains(GetParam())) GTEST_SKIP() << "its width is not in the table";
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    const double lanes =
        std::max(1.0, vector_bytes.at(GetParam()) / static_cast<double>(real_bytes(precision)));
    EXPECT_EQ(cpu::kernels_for(GetParam(), precision).issue_multiply_adds(3),
              2 * lanes * 12 * 3 * cpu::kProbeLinksPerRound);
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, Isa, testing::ValuesIn(cpu::available_isas()),
                         [](const auto& test) { return test.param; });

TEST(Threads, AnyNumberGivesRightAndRepeatableForces) {
  for (const int threads : {2, 3, 7, 128}) {
    for (const std::size_t count : {2, 33, 300, 2100}) {
      check_device(cpu_with(cpu::available_isas().front(), threads), count,
                   threads == 3 ? Precision::fp32 : Precision::fp64, 0);
    }
  }
}

TEST(Threads, AllTakePartInThePeakProbe) {
  const auto flops = [](const std::string& isa, int threads) {
    return cpu_with(isa, threads)({Precision::fp64, ForceKernel::direct, 0})
        ->issue_multiply_adds(1)
        .flops;
  };
  EXPECT_EQ(flops(cpu::available_isas().back(), 3), 3 * flops(cpu::available_isas().front(), 1));
}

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
  constexpr std::size_t kBodies = 65536;
  constexpr double kPairs = kBodies * (kBodies - 1) / 2.0;
  const PatchPlan plan(kBodies, kBodies, true, 128);
  double total = 0;
  for (const auto& piece : plan.pieces) {
    total += pairs_in(piece);
    EXPECT_LT(pairs_in(piece), kPairs / 128);
  }
  EXPECT_EQ(total, kPairs);
  EXPECT_LT(plan.scratch_reals, 3 * kBodies * 128 / 3);
}

TEST(ForceSample, HoldsTheEdgesOfRanksAndTiles) {
  const auto holds = [](const std::vector<std::size_t>& sample,
                        const std::vector<std::size_t>& bodies) {
    return std::ranges::includes(sample, bodies);
  };
  EXPECT_TRUE(holds(force_sample({1000, 3, Precision::fp64}, 1), {0, 333, 334, 666, 667, 999}));
  EXPECT_TRUE(holds(force_sample({5000, 1, Precision::fp64}, 1),
                    {0, 15, 16, 511, 512, 1023, 1024, 2047, 2048, 4095, 4096, 4991, 4992, 4999}));
  EXPECT_EQ(force_sample({3, 5, Precision::fp64}, 1), (std::vector<std::size_t>{0, 1, 2}));
}

}  // namespace
}  // namespace nbodymark::test
