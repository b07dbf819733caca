#include "kernels/cuda/launch.cuh"
#include "src/sweep/backends/cuda/pattern_kernels.hpp"

namespace nbodymark::gpu {
namespace {

constexpr unsigned kThreads = 64;
constexpr std::size_t kBlockElements = 64 * kThreads;

struct PatternWork {
  Segment segment;
  std::uint64_t flip;
  unsigned long long* wrong;  ///< null to fill instead of comparing
};

template <class Word>
__global__ void pattern_kernel(const PatternWork work) {
  const Segment& segment = work.segment;
  auto* const words = reinterpret_cast<Word*>(segment.data);
  const std::size_t begin = blockIdx.x * kBlockElements;
  unsigned long long wrong = 0;
  for (std::size_t at = begin + threadIdx.x; at < begin + kBlockElements && at < segment.elements;
       at += kThreads) {
    const auto word =
        static_cast<Word>(segment.pattern.bits(segment.rank, segment.first_index + at) ^ work.flip);
    if (work.wrong == nullptr) {
      words[at] = word;
    } else if (words[at] != word) {
      ++wrong;
    }
  }
  if (wrong > 0) atomicAdd(work.wrong, wrong);
}

cudaError_t launch_pattern(cudaStream_t stream, const PatternWork& work) {
  auto kernel = pattern_kernel<std::uint64_t>;
  if (work.segment.pattern.element_bytes() == 1) kernel = pattern_kernel<std::uint8_t>;
  if (work.segment.pattern.element_bytes() == 2) kernel = pattern_kernel<std::uint16_t>;
  if (work.segment.pattern.element_bytes() == 4) kernel = pattern_kernel<std::uint32_t>;
  return launch(kernel, blocks_for(work.segment.elements, kBlockElements), kThreads, stream, work);
}

}  // namespace

cudaError_t fill_segment(cudaStream_t stream, const Segment& segment, bool as_poison) {
  return launch_pattern(stream, {segment, as_poison ? ~std::uint64_t{0} : 0, nullptr});
}

cudaError_t count_wrong_in(cudaStream_t stream, const Segment& segment, unsigned long long* wrong) {
  return launch_pattern(stream, {segment, 0, wrong});
}

}  // namespace nbodymark::gpu
