// Kernels in which one thread takes one row's columns in ascending order, with correctly rounded
// operations: the exact forces, and the pair sums that check the other kernels.

#include "kernels/cuda/pair.cuh"

namespace nbodymark::gpu {
namespace {

constexpr int kThreads = 64;

/// Calls visit(j, column) for every column from `first`. The whole block must call it.
template <class T, class Visit>
__device__ void for_each_column(const Block<T>& columns, int first, const Visit& visit) {
  __shared__ Point<T> tile[kThreads];
  for (int left = first; left < columns.count; left += kThreads) {
    __syncthreads();
    tile[threadIdx.x] = columns.point(left + static_cast<int>(threadIdx.x));
    __syncthreads();
    const int width = columns.count - left < kThreads ? columns.count - left : kThreads;
    for (int at = 0; at < width; ++at) visit(left + at, tile[at]);
  }
}

template <class T>
__global__ void exact_kernel(const Rectangle<T> pairs) {
  const auto i = static_cast<int>(blockIdx.x * kThreads + threadIdx.x);
  const bool real = i < pairs.rows.count;
  const Point<T> row = pairs.rows.point(i);
  Triple<T> sum{};
  if (real)
    sum = {pairs.rows.acceleration(0, i), pairs.rows.acceleration(1, i),
           pairs.rows.acceleration(2, i)};
  for_each_column(pairs.columns, 0, [&](int j, const Point<T>& column) {
    const Triple<T> d = separation(row, column);
    const T r2 = softened_square(d, pairs.softening_squared);
    const T pull = column.mass / (r2 * sqrt(r2));
    add_scaled(sum, pairs.has_diagonal && j == i ? T{0} : pull, d);
  });
  if (!real) return;
  pairs.rows.acceleration(0, i) = sum.x;
  pairs.rows.acceleration(1, i) = sum.y;
  pairs.rows.acceleration(2, i) = sum.z;
}

template <class T>
struct PairSumWork {
  Rectangle<T> pairs;
  double softening_squared;
  PairSums* by_row;
};

template <class T>
__global__ void pair_sums_kernel(const PairSumWork<T> work) {
  const Rectangle<T>& pairs = work.pairs;
  const auto top = static_cast<int>(blockIdx.x * kThreads);
  const int i = top + static_cast<int>(threadIdx.x);
  const Point<T> row = pairs.rows.point(i);
  double potential = 0;
  double virial = 0;
  for_each_column(pairs.columns, pairs.has_diagonal ? top : 0, [&](int j, const Point<T>& column) {
    if (pairs.has_diagonal && j <= i) return;
    const double r2 = softened_square(
        separation<double>({row.x, row.y, row.z, 0}, {column.x, column.y, column.z, 0}), 0.0);
    const double s2 = r2 + work.softening_squared;
    const double weight = column.mass / (s2 * sqrt(s2));
    potential = fma(weight, s2, potential);
    virial = fma(weight, r2, virial);
  });
  if (i >= pairs.rows.count) return;
  work.by_row[i].potential = -row.mass * potential;
  work.by_row[i].virial = -row.mass * virial;
}

}  // namespace

cudaError_t add_exact_forces(const Target& target, const Pairs& pairs, double softening_squared) {
  const auto launch_in = [&]<class T>(T) {
    return launch(exact_kernel<T>, blocks_for(pairs.rows.count, kThreads), kThreads, target.stream,
                  Rectangle<T>::of(pairs, softening_squared));
  };
  return pairs.rows.precision == Precision::fp64 ? launch_in(double{}) : launch_in(float{});
}

cudaError_t sum_pairs_by_row(const Target& target, const Pairs& pairs, double softening_squared,
                             PairSums* by_row) {
  const auto launch_in = [&]<class T>(T) {
    return launch(
        pair_sums_kernel<T>, blocks_for(pairs.rows.count, kThreads), kThreads, target.stream,
        PairSumWork<T>{Rectangle<T>::of(pairs, softening_squared), softening_squared, by_row});
  };
  return pairs.rows.precision == Precision::fp64 ? launch_in(double{}) : launch_in(float{});
}

}  // namespace nbodymark::gpu
