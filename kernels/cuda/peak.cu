// The probe of the arithmetic peak.

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/launch.cuh"

namespace nbodymark::gpu {
namespace {

// 16 warps of 8 chains on each multiprocessor cover the pipes' latency several times.
constexpr int kThreads = 128;
constexpr int kBlocksPerMultiprocessor = 4;
constexpr int kChains = 8;
constexpr int kLinksPerRound = 256;

struct Probe {
  std::size_t rounds;
  double one;  ///< which the compiler must not know
  double* counts;
};

template <class T>
__global__ void multiply_add_kernel(const Probe probe) {
  const auto one = static_cast<T>(probe.one);
  T chains[kChains];
#pragma unroll
  for (int chain = 0; chain < kChains; ++chain) chains[chain] = static_cast<T>(chain);
  for (std::size_t round = 0; round < probe.rounds; ++round) {
#pragma unroll 64
    for (int link = 0; link < kLinksPerRound; ++link) {
#pragma unroll
      for (T& value : chains) value = fma(value, one, one);
    }
  }
  double count = 0;
#pragma unroll
  for (int chain = 0; chain < kChains; ++chain) count += static_cast<double>(chains[chain]) - chain;
  probe.counts[blockIdx.x * kThreads + threadIdx.x] = count;
}

}  // namespace

std::size_t probe_threads(int multiprocessors) {
  return static_cast<std::size_t>(multiprocessors) * kBlocksPerMultiprocessor * kThreads;
}

double probe_flops_per_round(int multiprocessors) {
  return 2.0 * kChains * kLinksPerRound * static_cast<double>(probe_threads(multiprocessors));
}

cudaError_t issue_multiply_adds(const Target& target, Precision precision, std::size_t rounds,
                                double* counts) {
  return launch(
      precision == Precision::fp64 ? multiply_add_kernel<double> : multiply_add_kernel<float>,
      blocks_for(probe_threads(target.multiprocessors), kThreads), kThreads, target.stream,
      Probe{rounds, 1, counts});
}

}  // namespace nbodymark::gpu
