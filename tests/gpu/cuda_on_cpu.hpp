#pragma once

// Included ahead of each .cu file, so that it compiles as C++ and runs with a CPU thread for each
// CUDA thread. Blocks run one after another, so a race between two blocks goes unseen.

#include <cuda_runtime_api.h>

#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>

#include "tests/gpu/stand_in.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#undef __global__
#undef __device__
#undef __shared__
#undef __launch_bounds__
#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(...)
#define threadIdx (::nbodymark::stand_in::this_thread().thread_index)
#define blockIdx (::nbodymark::stand_in::this_thread().block_index)

namespace nbodymark::gpu {

using std::fma;
using std::sqrt;

inline void __syncthreads() { stand_in::sync_block(); }
inline void __syncwarp() { stand_in::sync_warp(); }

template <class T>
T __shfl_sync(unsigned /*all_lanes*/, T value, int from_lane) {
  return static_cast<T>(stand_in::shuffle(value, from_lane));
}

inline float2 __fadd2_rn(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
inline float2 __fmul2_rn(float2 a, float2 b) { return {a.x * b.x, a.y * b.y}; }
inline float2 __ffma2_rn(float2 a, float2 b, float2 c) {
  return {fma(a.x, b.x, c.x), fma(a.y, b.y, c.y)};
}

inline void atomicAdd(unsigned long long* sum, unsigned long long value) {
  std::atomic_ref(*sum) += value;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

inline float estimate_inverse_root(float r2) { return 1 / sqrt(r2); }

/// As the PTX manual describes rsqrt.approx.ftz.f64: from the upper 32 bits, to the upper 32 bits.
inline double estimate_inverse_root(double r2) {
  const auto upper = [](double value) {
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) >> 32 << 32);
  };
  return upper(1 / sqrt(upper(r2)));
}

template <class Arguments>
cudaError_t cudaLaunchKernel(void (*kernel)(Arguments), dim3 blocks, dim3 threads, void** arguments,
                             std::size_t /*shared_bytes*/, cudaStream_t stream) {
  return stand_in::launch([kernel, copy = *static_cast<Arguments*>(*arguments)] { kernel(copy); },
                          blocks, threads, stream);
}

}  // namespace nbodymark::gpu
