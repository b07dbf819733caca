// The symmetric kernel. A block takes one square tile of the interaction matrix. Each lane keeps
// several rows in registers, while 32 columns' reactions go round the warp by shuffles. Blocks
// write their sums to scratch memory, one panel of tiles at a time, and a second kernel adds those
// in a fixed order. So there are no atomics, and the bits repeat.

#include <algorithm>

#include "kernels/cuda/pair.cuh"

namespace nbodymark::gpu {
namespace {

constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarp;
template <class T>
constexpr int kRows = 32 / sizeof(T);  // 56 registers
template <class T>
constexpr int kTile = kRows<T> * kThreads;

/// Tiles along a panel's side: enough blocks that the last wave is a few percent of a launch.
constexpr int panel_tiles(int multiprocessors) { return std::min(multiprocessors, 128); }

enum Side { kRowSide, kColumnSide };

template <class T>
struct Panel {
  /// Three arrays of kTile sums.
  __device__ T* sums(int row_tile, int column_tile, Side side) const {
    return scratch +
           ((static_cast<std::size_t>(row_tile) * tiles[kColumnSide] + column_tile) * 2 + side) *
               3 * kTile<T>;
  }
  __device__ bool below_diagonal(int row_tile, int column_tile) const {
    return pairs.has_diagonal && first[kColumnSide] + column_tile < first[kRowSide] + row_tile;
  }

  Rectangle<T> pairs;
  T* scratch;
  int first[2];  ///< in tiles, by side
  int tiles[2];
};

/// This lane's rows against 32 columns. It begins and ends with the reaction on the lane's own.
template <class T, bool kEdge>
__device__ void go_round(const Rectangle<T>& pairs, const Point<T> (&rows)[kRows<T>], int first_row,
                         const Point<T>* columns, int first_column, Triple<T> (&sums)[kRows<T>],
                         Triple<T>& reaction) {
  constexpr unsigned kAllLanes = 0xffffffff;
  const unsigned lane = threadIdx.x % kWarp;
  const auto next_lane = static_cast<int>((lane + 1) % kWarp);
#pragma unroll(kEdge ? 1 : 4)
  for (unsigned turn = 0; turn < kWarp; ++turn) {
    const auto at = static_cast<int>((lane + turn) % kWarp);
    const Point<T> column = columns[at];
#pragma unroll
    for (int r = 0; r < kRows<T>; ++r) {
      const Triple<T> d = separation(rows[r], column);
      T weight = inverse_cube(softened_square(d, pairs.softening_squared));
      if constexpr (kEdge) {
        const int i = first_row + r * kWarp;
        const int j = first_column + at;
        if (i >= pairs.rows.count || j >= pairs.columns.count || (pairs.has_diagonal && j <= i))
          weight = 0;
      }
      add_scaled(sums[r], weight * column.mass, d);
      add_scaled(reaction, -(weight * rows[r].mass), d);
    }
    reaction = {__shfl_sync(kAllLanes, reaction.x, next_lane),
                __shfl_sync(kAllLanes, reaction.y, next_lane),
                __shfl_sync(kAllLanes, reaction.z, next_lane)};
  }
}

template <class T>
__global__ void __launch_bounds__(kThreads) symmetric_kernel(const Panel<T> panel) {
  constexpr int kWarpRows = kRows<T> * kWarp;
  __shared__ Point<T> columns[kTile<T>];
  __shared__ Triple<T> reactions[kTile<T>];
  const auto row_tile = static_cast<int>(blockIdx.y);
  const auto column_tile = static_cast<int>(blockIdx.x);
  if (panel.below_diagonal(row_tile, column_tile)) return;

  const Rectangle<T>& pairs = panel.pairs;
  const auto thread = static_cast<int>(threadIdx.x);
  const int lane = thread % kWarp;
  const int warp = thread / kWarp;
  const int top = (panel.first[kRowSide] + row_tile) * kTile<T> + warp * kWarpRows;
  const int tile_left = (panel.first[kColumnSide] + column_tile) * kTile<T>;

  Point<T> rows[kRows<T>];
  Triple<T> sums[kRows<T>] = {};
#pragma unroll
  for (int r = 0; r < kRows<T>; ++r) {
    rows[r] = pairs.rows.point(top + r * kWarp + lane);
    columns[r * kThreads + thread] = pairs.columns.point(tile_left + r * kThreads + thread);
    reactions[r * kThreads + thread] = {};
  }

  // In each phase every warp has a different quarter of the columns to itself.
  for (int phase = 0; phase < kWarps; ++phase) {
    __syncthreads();
    const int quarter = (warp + phase) % kWarps * kWarpRows;
    for (int at = quarter; at < quarter + kWarpRows; at += kWarp) {
      const int left = tile_left + at;
      if (top >= pairs.rows.count || left >= pairs.columns.count ||
          (pairs.has_diagonal && left < top))
        continue;
      Triple<T> reaction = reactions[at + lane];
      if (top + kWarpRows > pairs.rows.count || left + kWarp > pairs.columns.count ||
          (pairs.has_diagonal && left < top + kWarpRows)) {
        go_round<T, true>(pairs, rows, top + lane, columns + at, left, sums, reaction);
      } else {
        go_round<T, false>(pairs, rows, top + lane, columns + at, left, sums, reaction);
      }
      reactions[at + lane] = reaction;
    }
  }
  __syncthreads();

  const auto store = [&](Side side, int at, const Triple<T>& sum) {
    T* const out = panel.sums(row_tile, column_tile, side) + at;
    out[0] = sum.x;
    out[kTile<T>] = sum.y;
    out[2 * kTile<T>] = sum.z;
  };
#pragma unroll
  for (int r = 0; r < kRows<T>; ++r) {
    store(kRowSide, warp * kWarpRows + r * kWarp + lane, sums[r]);
    store(kColumnSide, r * kThreads + thread, reactions[r * kThreads + thread]);
  }
}

/// A thread for each body on one side of the panel, and each axis.
template <class T, Side kSide>
__global__ void collect_kernel(const Panel<T> panel) {
  const Block<T>& bodies = kSide == kRowSide ? panel.pairs.rows : panel.pairs.columns;
  const auto in_panel = static_cast<int>(blockIdx.x * kThreads + threadIdx.x);
  const int body = panel.first[kSide] * kTile<T> + in_panel;
  if (body >= bodies.count) return;
  const auto axis = static_cast<int>(blockIdx.y);
  T total = 0;
  for (int other = 0; other < panel.tiles[1 - kSide]; ++other) {
    const int row_tile = kSide == kRowSide ? in_panel / kTile<T> : other;
    const int column_tile = kSide == kRowSide ? other : in_panel / kTile<T>;
    if (panel.below_diagonal(row_tile, column_tile)) continue;
    total += panel.sums(row_tile, column_tile, kSide)[axis * kTile<T> + in_panel % kTile<T>];
  }
  bodies.acceleration(axis, body) += total;
}

template <class T>
cudaError_t launch_panel(cudaStream_t stream, const Panel<T>& panel) {
  const auto rows = static_cast<unsigned>(panel.tiles[kRowSide]);
  const auto columns = static_cast<unsigned>(panel.tiles[kColumnSide]);
  cudaError_t error = launch(symmetric_kernel<T>, {columns, rows}, kThreads, stream, panel);
  // One side after the other, because they may be the same bodies.
  if (error == cudaSuccess)
    error = launch(collect_kernel<T, kRowSide>, {rows * kRows<T>, 3}, kThreads, stream, panel);
  if (error == cudaSuccess)
    error =
        launch(collect_kernel<T, kColumnSide>, {columns * kRows<T>, 3}, kThreads, stream, panel);
  return error;
}

template <class T>
cudaError_t launch_symmetric(const Target& target, const Pairs& pairs, double softening_squared,
                             std::byte* scratch) {
  const Rectangle<T> rectangle = Rectangle<T>::of(pairs, softening_squared);
  const int side = panel_tiles(target.multiprocessors);
  const auto row_tiles = static_cast<int>(blocks_for(pairs.rows.count, kTile<T>));
  const auto column_tiles = static_cast<int>(blocks_for(pairs.columns.count, kTile<T>));
  for (int top = 0; top < row_tiles; top += side) {
    for (int left = rectangle.has_diagonal ? top : 0; left < column_tiles; left += side) {
      const cudaError_t error = launch_panel<T>(
          target.stream, {rectangle,
                          reinterpret_cast<T*>(scratch),
                          {top, left},
                          {std::min(side, row_tiles - top), std::min(side, column_tiles - left)}});
      if (error != cudaSuccess) return error;
    }
  }
  return cudaSuccess;
}

}  // namespace

std::size_t symmetric_scratch_bytes(int multiprocessors, Precision precision, std::size_t bodies) {
  const std::size_t tile = precision == Precision::fp64 ? kTile<double> : kTile<float>;
  const std::size_t side =
      std::min<std::size_t>(panel_tiles(multiprocessors), (bodies + tile - 1) / tile);
  return side * side * 2 * 3 * tile * real_bytes(precision);
}

cudaError_t add_symmetric_forces(const Target& target, const Pairs& pairs, double softening_squared,
                                 std::byte* scratch) {
  return (pairs.rows.precision == Precision::fp64
              ? launch_symmetric<double>
              : launch_symmetric<float>)(target, pairs, softening_squared, scratch);
}

}  // namespace nbodymark::gpu
