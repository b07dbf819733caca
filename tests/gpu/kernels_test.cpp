// Linked with the real runtime, and with the stand-in under each sanitizer.

#include "kernels/cuda/kernels.hpp"

#include <numeric>

#include "src/nbody/backends/cuda/cuda_device.hpp"
#include "src/sweep/fabric/cuda/pattern_kernels.hpp"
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

  void check(std::size_t count, Precision precision, double softening) {
    check_device([&](const ForceLaw& law) { return make_cuda_device(*queue, law, count, true); },
                 count, precision, softening);
  }

  std::optional<gpu::Queue> queue;
};

TEST_F(Kernels, MatchThePlainLoopsAtAwkwardSizes) {
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    for (const std::size_t count : {2, 31, 33, 257})
      check(count, precision, count == 33 ? 0.01 : 0);
  }
}

TEST_F(Kernels, MatchThePlainLoopsOnAWholeTile) { check(1000, Precision::fp32, 0); }

/// With the stand-in's two multiprocessors, this is also three panels.
TEST_F(Kernels, MatchThePlainLoopsOnSeveralTiles) { check(1100, Precision::fp64, 0); }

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
