// The symmetric kernel. A block takes one square tile of the interaction matrix. Each lane keeps
// several rows in registers, while 32 columns' reactions go round the warp by shuffles. Blocks
// write their sums to scratch memory, one panel of tiles at a time, and a second kernel adds those
// in a fixed order. So there are no atomics, and the bits repeat.

#include <algorithm>

#include "kernels/cuda/pair.cuh"

namespace nbodymark::gpu {
namespace {

constexpr int kWarps = Tiling::kSymmetricWarps;
constexpr int kThreads = kWarps * kWarp;

enum Side { kRowSide, kColumnSide };

template <class T>
struct Panel {
  /// Three arrays of a tile's sums.
  __device__ T* sums(int row_tile, int column_tile, Side side) const {
    return scratch +
           ((static_cast<std::size_t>(row_tile) * tiles[kColumnSide] + column_tile) * 2 + side) *
               3 * tile;
  }

  Rectangle<T> pairs;
  T* scratch;
  int tile;
  int first[2];  ///< in tiles, by side
  int tiles[2];
  bool on_diagonal;  ///< its rows are the first of its columns
  Updates then;
};

template <class T, int kCount>
struct SharedPoints {
  __device__ void put(int at, const Point<T>& point) { points[at] = point; }
  __device__ Point<T> get(int at) const { return points[at]; }

  Point<T> points[kCount];
};

/// In halves, since lanes that load 16 bytes each from 32 bytes apart would meet in the banks.
template <int kCount>
struct SharedPoints<double, kCount> {
  struct alignas(16) Half {
    double first, second;
  };
  __device__ void put(int at, const Point<double>& point) {
    front[at] = {point.x, point.y};
    back[at] = {point.z, point.mass};
  }
  __device__ Point<double> get(int at) const {
    return {front[at].first, front[at].second, back[at].first, back[at].second};
  }

  Half front[kCount];
  Half back[kCount];
};

/// This lane's rows against 32 columns. It begins and ends with the reaction on the lane's own.
template <bool kEdge, class T, int kRows>
__device__ void go_round(const Rectangle<T>& pairs, ThreadRows<T, kRows>& rows,
                         const SharedPoints<T, kRows * kThreads>& columns, int first_column,
                         Triple<T>& reaction) {
  using P = Pack<T, kRows>;
  constexpr unsigned kAllLanes = 0xffffffff;
  const unsigned lane = threadIdx.x % kWarp;
  const auto in_tile = static_cast<int>(static_cast<unsigned>(first_column) % (kRows * kThreads));
  const auto next_lane = static_cast<int>((lane + 1) % kWarp);
#pragma unroll(kEdge ? 1 : 4)
  for (unsigned turn = 0; turn < kWarp; ++turn) {
    const auto at = static_cast<int>((lane + turn) % kWarp);
    const Point<P> column = rows.spread(columns.get(in_tile + at));
    Triple<P> parts = {};
    part_of(parts.x, 0) = reaction.x, part_of(parts.y, 0) = reaction.y,
                     part_of(parts.z, 0) = reaction.z;
#pragma unroll
    for (int pack = 0; pack < ThreadRows<T, kRows>::kPacks; ++pack) {
      const Triple<P> d = separation(rows.points[pack], column);
      P weight = inverse_cube(softened_square(d, P(pairs.softening_squared)));
      if constexpr (kEdge) {
        const int j = first_column + at;
        rows.mask(weight, pack, [&](int i) {
          return i >= pairs.rows.count || j >= pairs.columns.count ||
                 (pairs.has_diagonal && j <= i);
        });
      }
      add_scaled(rows.sums[pack], weight * column.mass, d);
      add_scaled(parts, -(weight * rows.points[pack].mass), d);
    }
    reaction = {__shfl_sync(kAllLanes, sum_of_parts(parts.x), next_lane),
                __shfl_sync(kAllLanes, sum_of_parts(parts.y), next_lane),
                __shfl_sync(kAllLanes, sum_of_parts(parts.z), next_lane)};
  }
}

template <class T, int kRows>
__global__ void __launch_bounds__(kThreads, kLeastResidentBlocks)
    symmetric_kernel(const Panel<T> panel) {
  constexpr int kWarpRows = kRows * kWarp;
  constexpr int kTile = kRows * kThreads;
  __shared__ SharedPoints<T, kTile> columns;
  __shared__ Triple<T> reactions[kTile];
  const auto row_tile = static_cast<int>(blockIdx.y);
  const auto column_tile = static_cast<int>(blockIdx.x);
  if (panel.on_diagonal && column_tile < row_tile) return;

  const Rectangle<T>& pairs = panel.pairs;
  const auto thread = static_cast<int>(threadIdx.x);
  const int lane = thread % kWarp;
  const int warp = thread / kWarp;
  const int top = (panel.first[kRowSide] + row_tile) * kTile + warp * kWarpRows;
  const int tile_left = (panel.first[kColumnSide] + column_tile) * kTile;

  ThreadRows<T, kRows> rows(pairs.rows, top + lane);
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    columns.put(r * kThreads + thread, pairs.columns.point(tile_left + r * kThreads + thread));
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
        go_round<true>(pairs, rows, columns, left, reaction);
      } else {
        go_round<false>(pairs, rows, columns, left, reaction);
      }
      reactions[at + lane] = reaction;
    }
  }
  __syncthreads();

  const auto store = [&](Side side, int at, const Triple<T>& sum) {
    T* const out = panel.sums(row_tile, column_tile, side) + at;
    out[0] = sum.x;
    out[kTile] = sum.y;
    out[2 * kTile] = sum.z;
  };
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    store(kRowSide, warp * kWarpRows + r * kWarp + lane, rows.sum(r));
    store(kColumnSide, r * kThreads + thread, reactions[r * kThreads + thread]);
  }
}

/// A thread for each axis of each body of the panel: its columns, and then the rows that are not
/// among those.
template <class T>
__global__ void collect_kernel(const Panel<T> panel) {
  const auto item = static_cast<int>(blockIdx.x * kThreads + threadIdx.x);
  const auto axis = static_cast<int>(blockIdx.y);
  const int columns = panel.tiles[kColumnSide] * panel.tile;
  const bool is_column = item < columns;
  const int in_panel = is_column ? item : item - columns;
  const int own_tile = in_panel / panel.tile;
  const int at = axis * panel.tile + in_panel % panel.tile;
  const Block<T> bodies = is_column ? panel.pairs.columns : panel.pairs.rows;
  const int body =
      (is_column ? panel.first[kColumnSide] : panel.first[kRowSide]) * panel.tile + in_panel;
  if (body >= bodies.count) return;

  T total = 0;
  if (is_column) {
    const int rows = panel.tiles[kRowSide];
    const int end = panel.on_diagonal && own_tile < rows ? own_tile + 1 : rows;
#pragma unroll 8
    for (int row = 0; row < end; ++row) total += panel.sums(row, own_tile, kColumnSide)[at];
  }
  if (!is_column || (panel.on_diagonal && body < panel.pairs.rows.count)) {
#pragma unroll 8
    for (int column = panel.on_diagonal ? own_tile : 0; column < panel.tiles[kColumnSide]; ++column)
      total += panel.sums(own_tile, column, kRowSide)[at];
  }
  bodies.finish(axis, body, total, panel.then);
}

template <class T>
auto kernel_for(const Tiling& tiling) {
  constexpr int kMostRows = 32 / sizeof(T);  // which take 56 registers
  if (tiling.rows_per_thread == kMostRows) return symmetric_kernel<T, kMostRows>;
  return tiling.rows_per_thread == kMostRows / 2 ? symmetric_kernel<T, kMostRows / 2>
                                                 : symmetric_kernel<T, kMostRows / 4>;
}

template <class T>
cudaError_t launch_panel(cudaStream_t stream, const Tiling& tiling, const Panel<T>& panel) {
  const auto rows = static_cast<unsigned>(panel.tiles[kRowSide]);
  const auto columns = static_cast<unsigned>(panel.tiles[kColumnSide]);
  const cudaError_t error = launch(kernel_for<T>(tiling), {columns, rows}, kThreads, stream, panel);
  if (error != cudaSuccess) return error;
  const unsigned tiles = panel.on_diagonal ? columns : columns + rows;
  return launch(collect_kernel<T>, {tiles * tiling.rows_per_thread, 3}, kThreads, stream, panel);
}

template <class T>
cudaError_t launch_symmetric(const Target& target, const ForceWork& work) {
  const Rectangle<T> rectangle = Rectangle<T>::of(work.pairs, work.softening_squared);
  const int tile = work.tiling.tile_bodies();
  const int side = work.tiling.panel_tiles;
  const auto row_tiles = static_cast<int>(blocks_for(work.pairs.rows.count, tile));
  const auto column_tiles = static_cast<int>(blocks_for(work.pairs.columns.count, tile));
  const bool is_one_panel = column_tiles <= side;
  for (int top = 0; top < row_tiles; top += side) {
    for (int left = rectangle.has_diagonal ? top : 0; left < column_tiles; left += side) {
      const cudaError_t error =
          launch_panel<T>(target.stream, work.tiling,
                          {rectangle,
                           reinterpret_cast<T*>(work.scratch),
                           tile,
                           {top, left},
                           {std::min(side, row_tiles - top), std::min(side, column_tiles - left)},
                           rectangle.has_diagonal && left == top,
                           is_one_panel ? Updates::of(work.then) : Updates{}});
      if (error != cudaSuccess) return error;
    }
  }
  if (is_one_panel) return cudaSuccess;
  const BodyRange& rows = work.pairs.rows;
  return apply_updates(target, work.then, rows.precision, 3 * rows.acceleration_stride);
}

}  // namespace

cudaError_t add_symmetric_forces(const Target& target, const ForceWork& work) {
  return work.pairs.rows.precision == Precision::fp64 ? launch_symmetric<double>(target, work)
                                                      : launch_symmetric<float>(target, work);
}

cudaError_t resident_symmetric_blocks(const Tiling& tiling, Precision precision, int& blocks) {
  return precision == Precision::fp64
             ? resident_blocks(kernel_for<double>(tiling), kThreads, blocks)
             : resident_blocks(kernel_for<float>(tiling), kThreads, blocks);
}

}  // namespace nbodymark::gpu
