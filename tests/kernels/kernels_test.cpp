// The CPU kernels alone, without MPI, so that they can be built for Arm and emulated in a minute.

#include "kernels/cpu/kernels.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "tests/nbody/plain_physics.hpp"

namespace nbodymark::test {
namespace {

class Target : public testing::TestWithParam<std::string> {};

/// Values that fp32 holds, with masses as far apart as the force form takes them there.
Bodies cloud(std::size_t count) {
  std::mt19937 bits(count);
  const auto unit = [&] { return std::ldexp(static_cast<double>(bits() >> 12U), -20); };
  Bodies bodies(count);
  for (std::size_t i = 0; i < count; ++i) {
    bodies[i].mass = std::ldexp(1 + unit(), -1 - static_cast<int>(i % 16));
    if (i > 0) bodies[i].position = {unit(), unit(), unit()};  // the first lies on the padding
  }
  return bodies;
}

/// Tile by tile, with rows cut so that some tiles miss the diagonal.
template <class T>
std::vector<Vector3> forces_from(cpu::Kernels::AddForces kernel, const Bodies& bodies,
                                 std::size_t width) {
  constexpr std::size_t kRows = 3 * kBodyQuantum;
  struct alignas(kBodyQuantum * sizeof(T)) Quantum {
    std::array<T, kBodyQuantum> reals;
  };
  const std::size_t count = bodies.size();
  const std::size_t stride = array_stride(count);
  std::vector<Quantum> memory(7 * stride / kBodyQuantum);
  T* const reals = reinterpret_cast<T*>(memory.data());
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      reals[axis * stride + i] = static_cast<T>(bodies[i].position[axis]);
    reals[3 * stride + i] = static_cast<T>(bodies[i].mass);
  }
  const Pairs all = Pairs::within({sizeof(T) == 8 ? Precision::fp64 : Precision::fp32, count,
                                   reinterpret_cast<std::byte*>(reals), stride,
                                   reinterpret_cast<std::byte*>(reals + 4 * stride), stride});
  for (std::size_t top = 0; top < count; top += kRows) {
    for (std::size_t left = 0; left < count; left += width)
      kernel(all.slice(top, std::min(top + kRows, count), left, std::min(left + width, count)), 0);
  }
  std::vector<Vector3> found(stride);
  for (std::size_t i = 0; i < stride; ++i) {
    found[i] = {reals[4 * stride + i], reals[5 * stride + i], reals[6 * stride + i]};
    EXPECT_TRUE(i < count || found[i] == Vector3{}) << "the padding must stay zero";
  }
  found.resize(count);
  return found;
}

template <class T>
void check_forms(const cpu::Kernels& kernels) {
  for (const std::size_t count : {2, 3, 5, 15, 16, 17, 33, 131}) {
    const Bodies bodies = cloud(count);
    const PlainForces plain = plain_forces(bodies, 0);
    const double allowed = (24 + std::sqrt(count)) * std::numeric_limits<T>::epsilon() / 2;
    for (const std::size_t width : {kernels.tile_columns, 2 * kBodyQuantum}) {
      int form = 0;
      for (const auto kernel : {kernels.symmetric, kernels.symmetric_forces, kernels.direct}) {
        const std::vector<Vector3> found = forces_from<T>(kernel, bodies, width);
        for (std::size_t i = 0; i < count; ++i) {
          ASSERT_LE(norm(difference(found[i], plain.accelerations[i])),
                    allowed * plain.magnitudes[i])
              << "form " << form << ", body " << i << " of " << count;
        }
        ++form;
      }
      EXPECT_TRUE(forces_from<T>(kernels.exact, bodies, width) == exact_forces<T>(bodies, 0))
          << count;
    }
  }
}

TEST_P(Target, EveryFormMatchesThePlainLoops) {
  check_forms<double>(cpu::kernels_for(GetParam(), Precision::fp64));
  check_forms<float>(cpu::kernels_for(GetParam(), Precision::fp32));
}

/// On AVX-512 these are the two schedules. The sizes give sweeps of every length up to the
/// pipeline's depth and past it, short groups, and tiles on, above and below the diagonal.
template <class T>
void check_schedules(const std::string& isa, Precision precision) {
  const cpu::Kernels plain = cpu::kernels_for(isa, precision, false);
  const cpu::Kernels other = cpu::kernels_for(isa, precision, true);
  for (std::size_t count = 2; count < 150; ++count) {
    const Bodies bodies = cloud(count);
    for (const std::size_t width : {plain.tile_columns, kBodyQuantum, 5 * kBodyQuantum}) {
      for (const auto kernel :
           {&cpu::Kernels::symmetric, &cpu::Kernels::symmetric_forces, &cpu::Kernels::direct}) {
        ASSERT_TRUE(forces_from<T>(plain.*kernel, bodies, width) ==
                    forces_from<T>(other.*kernel, bodies, width))
            << count << " bodies, in tiles of " << width;
      }
    }
  }
}

TEST_P(Target, TheScheduleChangesNoBits) {
  if (!GetParam().starts_with("AVX3")) GTEST_SKIP() << "it has one schedule";
  check_schedules<double>(GetParam(), Precision::fp64);
  check_schedules<float>(GetParam(), Precision::fp32);
}

/// A sum of many pairs would hide a small error in one of the series' constants. All forms run,
/// because on some targets only a second row takes the series.
TEST_P(Target, OnePairIsRightToRoundingAndUnbiased) {
  const cpu::Kernels kernels = cpu::kernels_for(GetParam(), Precision::fp64);
  constexpr int kDistances = 20'000;
  for (const auto kernel : {kernels.symmetric, kernels.symmetric_forces, kernels.direct}) {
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

TEST_P(Target, ThePeakProbeCountsTwoFlopsForEachLaneOfEachMultiplyAdd) {
  const std::map<std::string, double> vector_bytes{{"AVX3", 64},    {"AVX2", 32},    {"SSE4", 16},
                                                   {"SSSE3", 16},   {"SCALAR", 0},   {"NEON", 16},
                                                   {"SVE_256", 32}, {"SVE2_128", 16}};
  if (!vector_bytes.contains(GetParam())) GTEST_SKIP() << "its width is not in the table";
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    const double lanes =
        std::max(1.0, vector_bytes.at(GetParam()) / static_cast<double>(real_bytes(precision)));
    EXPECT_EQ(cpu::kernels_for(GetParam(), precision).issue_multiply_adds(3),
              2 * lanes * 12 * 3 * cpu::kProbeLinksPerRound);
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, Target, testing::ValuesIn(cpu::available_isas()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace nbodymark::test
