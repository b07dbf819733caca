// The direct kernel. All the warps of a block hold the same rows and divide the columns between
// them, so a few thousand bodies fill a GPU in one launch, with no scratch memory and no atomics.

#include "kernels/cuda/pair.cuh"

namespace nbodymark::gpu {
namespace {

constexpr int kWarps = 8;

/// This lane's rows against a tile of 32 columns. An edge tile holds the diagonal or the end.
template <class T, int kRows, bool kEdge>
__device__ void add_tile(const Rectangle<T>& pairs, const Point<T> (&rows)[kRows], int first_row,
                         const Point<T>* tile, int first_column, Triple<T> (&sums)[kRows]) {
#pragma unroll(kEdge ? 1 : 64 / sizeof(T) / kRows)
  for (int at = 0; at < kWarp; ++at) {
    const Point<T> column = tile[at];
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const Triple<T> d = separation(rows[r], column);
      T pull = inverse_cube(softened_square(d, pairs.softening_squared)) * column.mass;
      if constexpr (kEdge) {
        const int j = first_column + at;
        if (j >= pairs.columns.count || (pairs.has_diagonal && j == first_row + r * kWarp))
          pull = 0;
      }
      add_scaled(sums[r], pull, d);
    }
  }
}

template <class T, int kRows>
__global__ void __launch_bounds__(kWarps* kWarp) direct_kernel(const Rectangle<T> pairs) {
  constexpr int kBlockRows = kRows * kWarp;
  __shared__ Point<T> tiles[kWarps][kWarp];
  __shared__ T partial[kWarps][3][kBlockRows];
  const int lane = static_cast<int>(threadIdx.x) % kWarp;
  const int warp = static_cast<int>(threadIdx.x) / kWarp;
  const int top = static_cast<int>(blockIdx.x) * kBlockRows;

  Point<T> rows[kRows];
  Triple<T> sums[kRows] = {};
#pragma unroll
  for (int r = 0; r < kRows; ++r) rows[r] = pairs.rows.point(top + r * kWarp + lane);

  Point<T> next = pairs.columns.point(warp * kWarp + lane);
  for (int left = warp * kWarp; left < pairs.columns.count; left += kWarps * kWarp) {
    __syncwarp();  // the last tile has been read
    tiles[warp][lane] = next;
    __syncwarp();
    next = pairs.columns.point(left + kWarps * kWarp + lane);  // arrives during the arithmetic
    if (left + kWarp > pairs.columns.count ||
        (pairs.has_diagonal && left >= top && left < top + kBlockRows)) {
      add_tile<T, kRows, true>(pairs, rows, top + lane, tiles[warp], left, sums);
    } else {
      add_tile<T, kRows, false>(pairs, rows, top + lane, tiles[warp], left, sums);
    }
  }

#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    partial[warp][0][r * kWarp + lane] = sums[r].x;
    partial[warp][1][r * kWarp + lane] = sums[r].y;
    partial[warp][2][r * kWarp + lane] = sums[r].z;
  }
  __syncthreads();
  for (int item = static_cast<int>(threadIdx.x); item < 3 * kBlockRows; item += kWarps * kWarp) {
    const int axis = item / kBlockRows;
    const int row = item % kBlockRows;
    if (top + row >= pairs.rows.count) continue;
    T total = 0;
    for (const auto& of_warp : partial) total += of_warp[axis][row];
    pairs.rows.acceleration(axis, top + row) += total;
  }
}

/// Issue slots on the busiest multiprocessor, for each column. More rows in a thread share each
/// load, but make fewer blocks, which divide less evenly.
std::size_t cost(std::size_t rows, int rows_per_thread, int multiprocessors) {
  constexpr int kSlotsPerPair = 13;
  return std::size_t{blocks_for(blocks_for(rows, rows_per_thread * kWarp), multiprocessors)} *
         (kSlotsPerPair * rows_per_thread + 1);
}

template <class T>
cudaError_t launch_direct(const Target& target, const Pairs& pairs, double softening_squared) {
  int best = 4;
  for (const int rows : {2, 1}) {
    if (cost(pairs.rows.count, rows, target.multiprocessors) <
        cost(pairs.rows.count, best, target.multiprocessors))
      best = rows;
  }
  const auto kernel =
      best == 4 ? direct_kernel<T, 4> : (best == 2 ? direct_kernel<T, 2> : direct_kernel<T, 1>);
  return launch(kernel, blocks_for(pairs.rows.count, best * kWarp), kWarps * kWarp, target.stream,
                Rectangle<T>::of(pairs, softening_squared));
}

}  // namespace

cudaError_t add_direct_forces(const Target& target, const Pairs& pairs, double softening_squared) {
  return (pairs.rows.precision == Precision::fp64
              ? launch_direct<double>
              : launch_direct<float>)(target, pairs, softening_squared);
}

}  // namespace nbodymark::gpu
