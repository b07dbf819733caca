#pragma once

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/update.cuh"

// What the force kernels share: bodies as the device sees them, and one pair's arithmetic.
namespace nbodymark::gpu {

/// For __launch_bounds__. Left to itself, ptxas spills on sm_120 to fit one more block.
#if __CUDA_ARCH__ >= 1200
inline constexpr int kLeastResidentBlocks = 1;
#else
inline constexpr int kLeastResidentBlocks = 0;  // no wish
#endif

/// One load from shared memory in fp32, and two in fp64.
template <class T>
struct alignas(16) Point {
  T x, y, z, mass;
};

template <class T>
struct Triple {
  T x, y, z;
};

/// A BodyRange with its type restored.
template <class T>
struct Block {
  static Block of(const BodyRange& range) {
    return {reinterpret_cast<const T*>(range.positions), reinterpret_cast<T*>(range.accelerations),
            range.position_stride, range.acceleration_stride, static_cast<int>(range.count)};
  }

  /// Past the end, a massless body at the origin, whose pairs must be masked.
  __device__ Point<T> point(int index) const {
    if (index >= count) return {};
    const T* at = positions + index;
    return {at[0], at[position_stride], at[2 * position_stride], at[3 * position_stride]};
  }
  __device__ T& acceleration(int axis, int index) const {
    return accelerations[axis * acceleration_stride + index];
  }
  /// Adds the last part of a body's force.
  __device__ void finish(int axis, int index, T sum, const Updates& then) const {
    acceleration(axis, index) += sum;
    then.apply<T>(axis * acceleration_stride + index);
  }

  const T* positions;
  T* accelerations;
  std::size_t position_stride;
  std::size_t acceleration_stride;
  int count;
};

template <class T>
struct Rectangle {
  static Rectangle of(const Pairs& pairs, double softening_squared) {
    return {Block<T>::of(pairs.rows), Block<T>::of(pairs.columns),
            static_cast<T>(softening_squared), pairs.diagonal == 0};
  }

  Block<T> rows;
  Block<T> columns;
  T softening_squared;
  bool has_diagonal;
};

#ifdef __CUDACC__
// One instruction each, good to about 22 bits in fp32 and 20 in fp64. CUDA's rsqrt adds a slow path
// for subnormal numbers, which the driver's units rule out.
__device__ inline float estimate_inverse_root(float r2) {
  float y;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(r2));
  return y;
}
__device__ inline double estimate_inverse_root(double r2) {
  double y;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(r2));
  return y;
}
#endif

__device__ inline float inverse_cube(float r2) {
  const float y = estimate_inverse_root(r2);
  return y * y * y;
}

/// With h = 1 − r²y², r⁻³ = y³ (1 + 3h/2 + 15h²/8 + …), and h³ is below fp64's rounding.
__device__ inline double inverse_cube(double r2) {
  const double y = estimate_inverse_root(r2);
  const double y2 = y * y;
  const double h = fma(-r2, y2, 1.0);
  return y2 * y * fma(fma(h, 15.0 / 8, 1.5), h, 1.0);
}

template <class T>
__device__ Triple<T> separation(const Point<T>& from, const Point<T>& to) {
  return {to.x - from.x, to.y - from.y, to.z - from.z};
}

template <class T>
__device__ T softened_square(const Triple<T>& d, T softening_squared) {
  return fma(d.z, d.z, fma(d.y, d.y, fma(d.x, d.x, softening_squared)));
}

template <class T>
__device__ void add_scaled(Triple<T>& sum, T scale, const Triple<T>& d) {
  sum = {fma(scale, d.x, sum.x), fma(scale, d.y, sum.y), fma(scale, d.z, sum.z)};
}

}  // namespace nbodymark::gpu
