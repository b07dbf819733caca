// Linked with the real runtime, and with the stand-in under each sanitizer.

#include "kernels/cuda/kernels.hpp"

#include <numeric>

#include "src/nbody/backends/cuda/cuda_device.hpp"
#include "src/nbody/backends/cuda/tilings.hpp"
#include "src/sweep/backends/cuda/pattern_kernels.hpp"
#include "tests/nbody/device_check.hpp"

namespace nbodymark::test {
namespace {

class Kernels : public testing::Test {
 protected:
  void SetUp() override {
    int gpus = 0;
    if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) GTEST_SKIP() << "there is no GPU";
    queue.emplace(0);
  }

  static gpu::Tiling named(const std::string& name, Precision precision) {
    const std::vector<gpu::Tiling> all = all_tilings(precision);
    return all.at(std::ranges::find(all, name, name_of) - all.begin());
  }

  std::unique_ptr<Device> device(const gpu::Tiling& tiling, const ForceLaw& law, std::size_t count,
                                 bool is_alone = true) {
    return make_cuda_device(*queue, law, {tiling, count, true, is_alone});
  }

  /// With the exact kernel and the pair sums.
  void check_all(std::size_t count, Precision precision, double softening) {
    check_device(
        [&](const ForceLaw& law) {
          const bool is_direct = law.kernel == ForceKernel::direct;
          return device(named(is_direct ? "direct-r4-w8-s1" : "symmetric-t512-p4", precision), law,
                        count);
        },
        count, precision, softening);
  }

  void check(const std::string& name, std::size_t count, Precision precision) {
    SCOPED_TRACE(fmt::format("{} {} N={}", name, row_of(kPrecisions, precision).name, count));
    const gpu::Tiling tiling = named(name, precision);
    const Bodies bodies = rounded_sphere(count, precision);
    const auto own = device(tiling, {precision, tiling.kernel, 0}, count);
    Simulation simulation({*own, nullptr, {count, 1, precision}, 0, tiling.kernel},
                          ExchangeKind::none, integrators().front(), {}, bodies);
    expect_plain_forces(simulation.snapshot().accelerations, bodies, precision);
  }

  static void expect_plain_forces(const std::vector<Vector3>& found, const Bodies& bodies,
                                  Precision precision) {
    const PlainForces plain = plain_forces(bodies, 0);
    const double roundoffs = 24 + std::sqrt(static_cast<double>(bodies.size()));
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      ASSERT_LE(norm(difference(found[i], plain.accelerations[i])),
                roundoffs * unit_roundoff(precision) * plain.magnitudes[i])
          << "body " << i;
    }
  }

  std::optional<gpu::Queue> queue;
};

TEST_F(Kernels, MatchThePlainLoopsAtAwkwardSizes) {
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    for (const std::size_t count : {2, 31, 33, 257})
      check_all(count, precision, count == 33 ? 0.01 : 0);
  }
}

/// Each compiled kernel, each number of warps and each number of parts, and parts that are empty.
TEST_F(Kernels, MatchThePlainLoopsInTheDirectVariants) {
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    check("direct-r1-w4-s8", 33, precision);
    check("direct-r2-w8-s4", 65, precision);
    check("direct-r4-w4-s2", 289, precision);
  }
}

TEST_F(Kernels, MatchThePlainLoopsOnTheSmallestTiles) {
  check("symmetric-t128-p4", 129, Precision::fp64);
  check("symmetric-t256-p4", 257, Precision::fp32);
}

TEST_F(Kernels, MatchThePlainLoopsOnAWholeTile) {
  check("symmetric-t1024-p4", 1000, Precision::fp32);
  check("symmetric-t256-p4", 256, Precision::fp64);
}

/// The first is also three panels.
TEST_F(Kernels, MatchThePlainLoopsOnSeveralTiles) {
  check("symmetric-t128-p4", 641, Precision::fp64);
  check("symmetric-t512-p4", 550, Precision::fp64);
}

/// As a ring cuts them: a strip that begins on the diagonal, and a rectangle that has none.
TEST_F(Kernels, AddUpRectanglesOfSeveralTiles) {
  constexpr std::size_t kCount = 430;
  const Partition partition{kCount, 1, Precision::fp64};
  const std::size_t stride = partition.stride();
  const Bodies bodies = rounded_sphere(kCount, partition.precision);
  std::vector<double> reals(4 * stride);
  for (std::size_t i = 0; i < kCount; ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      reals[axis * stride + i] = bodies[i].position[axis];
    reals[3 * stride + i] = bodies[i].mass;
  }
  const auto own = device({.kernel = ForceKernel::symmetric, .panel_tiles = 2},
                          {partition.precision, ForceKernel::symmetric, 0}, kCount, false);
  const Buffer positions = own->allocate(partition.position_bytes());
  const Buffer sums = own->allocate(partition.vector_bytes());
  own->upload(positions.get(), std::as_bytes(std::span(reals)));
  const BodyRange all = partition.block(0, positions.get(), sums.get());
  for (const Pairs& pairs :
       {Pairs::within(all).slice(0, 112, 0, kCount), Pairs::within(all.slice(112, 272)),
        Pairs::within(all.slice(272, kCount)),
        Pairs::between(all.slice(272, kCount), all.slice(112, 272))})
    own->add_forces(pairs, {});
  own->download(std::as_writable_bytes(std::span(reals).first(3 * stride)), sums.get());
  std::vector<Vector3> found(kCount);
  for (std::size_t i = 0; i < kCount; ++i)
    found[i] = {reals[i], reals[stride + i], reals[2 * stride + i]};
  expect_plain_forces(found, bodies, partition.precision);
}

/// There are several blocks, so one that wrote positions would change what the next reads.
TEST_F(Kernels, ApplyTheUpdatesAsTheirOwnLaunchWould) {
  constexpr std::size_t kCount = 35;
  constexpr Precision kPrecision = Precision::fp64;
  const auto after_a_step = [&](gpu::Tiling tiling, const Integrator& integrator, bool is_alone) {
    const auto own = device(tiling, {kPrecision, tiling.kernel, 1e-4}, kCount, is_alone);
    Simulation simulation({*own, nullptr, {kCount, 1, kPrecision}, 0, tiling.kernel},
                          ExchangeKind::none, integrator, {}, rounded_sphere(kCount, kPrecision));
    simulation.step();
    std::vector<Vector3> state;
    for (const Body& body : simulation.snapshot().bodies)
      state.insert(state.end(), {body.position, body.velocity});
    return state;
  };
  for (const char* name : {"direct-r1-w4-s1", "direct-r2-w4-s2", "symmetric-t128-p4"}) {
    const gpu::Tiling tiling = named(name, kPrecision);
    for (const Integrator& integrator : integrators()) {
      EXPECT_TRUE(after_a_step(tiling, integrator, true) == after_a_step(tiling, integrator, false))
          << name << ' ' << integrator.name;
    }
  }
}

TEST_F(Kernels, ThePeakProbeDoesTheArithmeticThatItClaims) {
  const gpu::Target target{queue->stream().get(), queue->multiprocessors()};
  std::vector<double> counts(gpu::probe_threads(target.multiprocessors));
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    const Buffer written = queue->allocate(counts.size() * sizeof(double));
    ASSERT_EQ(
        gpu::issue_multiply_adds(target, precision, 3, reinterpret_cast<double*>(written.get())),
        cudaSuccess);
    queue->download(std::as_writable_bytes(std::span(counts)), written.get());
    EXPECT_EQ(2 * std::reduce(counts.begin(), counts.end()),
              3 * gpu::probe_flops_per_round(target.multiprocessors));
  }
}

TEST_F(Kernels, TheDataCheckCountsEachWrongElement) {
  for (const TypeId id : {TypeId::int8, TypeId::half, TypeId::fp32, TypeId::int64}) {
    const DataType& type = row_of(kDataTypes, id);
    constexpr std::size_t kElements = 4099;
    const Buffer data = queue->allocate(kElements * type.bytes);
    const Segment segment{data.get(), kElements, Pattern(type, Reduction::sum, 3, 1), 2, 100};
    const auto count_wrong = [&] {
      const Buffer counter = queue->allocate(8);
      EXPECT_EQ(gpu::count_wrong_in(queue->stream().get(), segment,
                                    reinterpret_cast<unsigned long long*>(counter.get())),
                cudaSuccess);
      std::array<std::uint64_t, 1> wrong{};
      queue->download(std::as_writable_bytes(std::span(wrong)), counter.get());
      return wrong[0];
    };
    ASSERT_EQ(gpu::fill_segment(queue->stream().get(), segment, true), cudaSuccess);
    EXPECT_EQ(count_wrong(), kElements);
    Segment most = segment;
    most.elements -= 2;
    ASSERT_EQ(gpu::fill_segment(queue->stream().get(), most, false), cudaSuccess);
    EXPECT_EQ(count_wrong(), 2U);
  }
}

}  // namespace
}  // namespace nbodymark::test
