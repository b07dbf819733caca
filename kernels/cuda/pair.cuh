#pragma once

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/packed.cuh"
#include "kernels/cuda/update.cuh"

// What the force kernels share: bodies as the device sees them, and one pair's arithmetic.
namespace nbodymark::gpu {

/// For __launch_bounds__. Left to itself, ptxas spills on Blackwell to fit one more block.
#if __CUDA_ARCH__ >= 1000
inline constexpr int kLeastResidentBlocks = 1;
#else
inline constexpr int kLeastResidentBlocks = 0;  // no wish
#endif

/// What inverse_cube leaves out, and a body's finished sum is multiplied by.
template <class T>
inline constexpr T kWeightScale = std::is_same_v<T, double> ? 15.0 / 8 : 1;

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
    acceleration(axis, index) = fma(kWeightScale<T>, sum, acceleration(axis, index));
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

/// In fp32, for one row or a pack of them.
template <class P>
__device__ P inverse_cube(P r2) {
  P y = r2;
#pragma unroll
  for (int part = 0; part < (std::is_same_v<P, float> ? 1 : 2); ++part)
    part_of(y, part) = estimate_inverse_root(part_of(r2, part));
  return y * y * y;
}

/// With h = 1 − r²y², r⁻³ = y³ (1 + 3h/2 + 15h²/8 + …), and h³ is below fp64's rounding. Completing
/// the square makes that (15/8) y³ (g² + 28/75), with g = 1.4 − r²y².
__device__ inline double inverse_cube(double r2) {
  constexpr double kRest = 8.0 / 15 - (1.4 - 1) * (1.4 - 1);  // 28/75, for 1.4 as it is rounded
  const double y = estimate_inverse_root(r2);
  const double y2 = y * y;
  const double g = fma(-r2, y2, 1.4);
  return y2 * y * fma(g, g, kRest);
}

/// A thread's rows, and their sums.
template <class T, int kRows>
struct ThreadRows {
  using P = Pack<T, kRows>;
  static constexpr int kWidth = kPackRows<T, kRows>;
  static constexpr int kPacks = kRows / kWidth;

  /// The rows are a warp's width apart.
  __device__ ThreadRows(const Block<T>& block, int first_row) : first(first_row) {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const Point<T> point = block.point(first + r * kWarp);
      Point<P>& pack = points[r / kWidth];
      part_of(pack.x, r % kWidth) = point.x;
      part_of(pack.y, r % kWidth) = point.y;
      part_of(pack.z, r % kWidth) = point.z;
      part_of(pack.mass, r % kWidth) = point.mass;
    }
  }

  /// A column, in every part of a pack.
  __device__ static Point<P> spread(const Point<T>& point) {
    return {P(point.x), P(point.y), P(point.z), P(point.mass)};
  }

  /// Zeroes the parts of a pack's weight whose row `is_unwanted`.
  template <class Test>
  __device__ void mask(P& weight, int pack, const Test& is_unwanted) const {
#pragma unroll
    for (int part = 0; part < kWidth; ++part) {
      if (is_unwanted(first + (pack * kWidth + part) * kWarp)) part_of(weight, part) = 0;
    }
  }

  __device__ Triple<T> sum(int r) {
    Triple<P>& pack = sums[r / kWidth];
    return {part_of(pack.x, r % kWidth), part_of(pack.y, r % kWidth), part_of(pack.z, r % kWidth)};
  }

  int first;
  Point<P> points[kPacks];
  Triple<P> sums[kPacks] = {};
};

template <class T>
__device__ Triple<T> separation(const Point<T>& from, const Point<T>& to) {
  return {to.x - from.x, to.y - from.y, to.z - from.z};
}

template <class T>
__device__ T softened_square(const Triple<T>& d, T softening_squared) {
  return multiply_add(d.z, d.z, multiply_add(d.y, d.y, multiply_add(d.x, d.x, softening_squared)));
}

template <class T>
__device__ void add_scaled(Triple<T>& sum, T scale, const Triple<T>& d) {
  sum = {multiply_add(scale, d.x, sum.x), multiply_add(scale, d.y, sum.y),
         multiply_add(scale, d.z, sum.z)};
}

}  // namespace nbodymark::gpu
