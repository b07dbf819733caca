#pragma once

#include <type_traits>

#include "kernels/cuda/launch.cuh"

// Blackwell's data-centre GPUs have instructions that work on two fp32 values at once. There the
// force kernels hold two of a thread's rows in each variable.
namespace nbodymark::gpu {

#if (__CUDA_ARCH__ >= 1000 && __CUDA_ARCH__ < 1200) || defined(NBODYMARK_TEST_PACKED)
struct TwoFloats {
  TwoFloats() = default;
  __device__ explicit TwoFloats(float2 values) : both(values) {}
  __device__ explicit TwoFloats(float value) : both{value, value} {}

  float2 both;
};

__device__ inline TwoFloats operator-(TwoFloats a) {
  return TwoFloats(float2{-a.both.x, -a.both.y});
}
__device__ inline TwoFloats operator-(TwoFloats a, TwoFloats b) {
  return TwoFloats(__fadd2_rn(a.both, (-b).both));
}
__device__ inline TwoFloats operator*(TwoFloats a, TwoFloats b) {
  return TwoFloats(__fmul2_rn(a.both, b.both));
}
__device__ inline TwoFloats multiply_add(TwoFloats a, TwoFloats b, TwoFloats c) {
  return TwoFloats(__ffma2_rn(a.both, b.both, c.both));
}
__device__ inline float& part_of(TwoFloats& pack, int part) {
  return part == 0 ? pack.both.x : pack.both.y;
}
__device__ inline float sum_of_parts(TwoFloats pack) { return pack.both.x + pack.both.y; }

/// What holds one or two of a thread's `kRows` rows.
template <class T, int kRows>
using Pack = std::conditional_t<std::is_same_v<T, float> && kRows % 2 == 0, TwoFloats, T>;
#else
template <class T, int kRows>
using Pack = T;
#endif

template <class T, int kRows>
inline constexpr int kPackRows = std::is_same_v<Pack<T, kRows>, T> ? 1 : 2;

template <class T>
__device__ T multiply_add(T a, T b, T c) {
  return fma(a, b, c);
}

template <class T>
__device__ T& part_of(T& pack, int /*part*/) {
  return pack;
}

template <class T>
__device__ T sum_of_parts(T pack) {
  return pack;
}

}  // namespace nbodymark::gpu
