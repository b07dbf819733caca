#include <algorithm>

#include "kernels/cpu/kernels.hpp"
#include "nbodymark/comm/affinity.hpp"
#include "src/nbody/backends/cpu_device.hpp"
#include "src/nbody/verify/force_check.hpp"
#include "tests/nbody/device_check.hpp"

namespace nbodymark::test {
namespace {

MakeDevice cpu_with(const std::string& isa, int threads,
                    const char* variant = kAccelerationVariant) {
  return [=](const ForceLaw& law) {
    return make_cpu_device(
        law, isa, variant,
        std::make_shared<ThreadTeam>(std::vector<CpuSet>(threads, thread_cpus())));
  };
}

class Isa : public testing::TestWithParam<std::string> {};

TEST_P(Isa, KernelsMatchThePlainLoopsAtAwkwardSizes) {
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    for (const std::size_t count : {2, 3, 5, 15, 16, 17, 31, 33, 255, 257, 513}) {
      for (const char* variant : {kAccelerationVariant, kForceVariant})
        check_device(cpu_with(GetParam(), 1, variant), count, precision, count % 4 == 1 ? 0.01 : 0);
    }
  }
}

TEST_P(Isa, KernelsMatchThePlainLoopsAcrossTiles) {
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    const std::size_t width = cpu::kernels_for(GetParam(), precision).tile_columns;
    check_device(cpu_with(GetParam(), 1,
                          precision == Precision::fp64 ? kForceVariant : kAccelerationVariant),
                 width + 3, precision, 0);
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
  // The force form: two products for the masses, and a product and two additions for each axis.
  const auto forces =
      cpu_with("AVX3", 1, kForceVariant)({Precision::fp64, ForceKernel::symmetric, 0});
  EXPECT_EQ(flops_per_interaction(ForceKernel::symmetric, forces->weight_flops()),
            (9 + 10 + 11) / 2.0);
}

/// On AVX2 in fp64, one row of two takes a root, a product and a division, into which the force
/// form puts its masses. The other takes the estimate, 3 products and 4 multiply-adds.
TEST(Flops, AreThoseOfTheInnerLoopOnAvx2) {
  if (std::ranges::count(cpu::available_isas(), "AVX2") == 0) GTEST_SKIP() << "no AVX2";
  const auto flops = [](const char* variant) {
    const auto device = cpu_with("AVX2", 1, variant)({Precision::fp64, ForceKernel::symmetric, 0});
    return flops_per_interaction(ForceKernel::symmetric, device->weight_flops());
  };
  EXPECT_EQ(flops(kAccelerationVariant), (9 + (3 + 12) / 2.0 + 14) / 2);
  EXPECT_EQ(flops(kForceVariant), (9 + (3 + 1 + 12 + 2) / 2.0 + 3 + 3 + 4) / 2);
}

INSTANTIATE_TEST_SUITE_P(Cpu, Isa, testing::ValuesIn(cpu::available_isas()),
                         [](const auto& test) { return test.param; });

TEST(Threads, AnyNumberGivesRightAndRepeatableForces) {
  for (const int threads : {2, 3, 7, 128}) {
    for (const std::size_t count : {2, 33, 300, 2100}) {
      check_device(cpu_with(cpu::available_isas().front(), threads,
                            threads % 2 == 0 ? kForceVariant : kAccelerationVariant),
                   count, threads == 3 ? Precision::fp32 : Precision::fp64, 0);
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
