// The direct kernel. All the warps of a block hold the same rows and divide the columns between
// them, so a few thousand bodies fill a GPU in one launch, with no scratch memory and no atomics.
// Several blocks may share the rows too; a second kernel then adds their sums in a fixed order.

#include "kernels/cuda/pair.cuh"

namespace nbodymark::gpu {
namespace {

constexpr int kMostWarps = 8;
constexpr int kAddingThreads = 128;

template <class T>
struct DirectWork {
  __device__ T& part_sum(int part, int axis, int row) const {
    return scratch[static_cast<std::size_t>(3 * part + axis) * pairs.rows.count + row];
  }

  Rectangle<T> pairs;
  int warps;
  int parts;
  T* scratch;
  Updates then;
};

/// This lane's rows against a tile of 32 columns. An edge tile holds the diagonal or the end.
template <class T, int kRows, bool kEdge>
__device__ void add_tile(const Rectangle<T>& pairs, ThreadRows<T, kRows>& rows,
                         const Point<T>* tile, int first_column) {
  using P = Pack<T, kRows>;
#pragma unroll(kEdge ? 1 : 64 / sizeof(T) / kRows)
  for (int at = 0; at < kWarp; ++at) {
    const Point<P> column = rows.spread(tile[at]);
#pragma unroll
    for (int pack = 0; pack < ThreadRows<T, kRows>::kPacks; ++pack) {
      const Triple<P> d = separation(rows.points[pack], column);
      P pull = inverse_cube(softened_square(d, P(pairs.softening_squared))) * column.mass;
      if constexpr (kEdge) {
        const int j = first_column + at;
        rows.mask(pull, pack, [&](int i) {
          return j >= pairs.columns.count || (pairs.has_diagonal && j == i);
        });
      }
      add_scaled(rows.sums[pack], pull, d);
    }
  }
}

template <class T, int kRows>
__global__ void __launch_bounds__(kMostWarps* kWarp, kLeastResidentBlocks)
    direct_kernel(const DirectWork<T> work) {
  constexpr int kBlockRows = kRows * kWarp;
  __shared__ Point<T> tiles[kMostWarps][kWarp];
  __shared__ T partial[kMostWarps][3][kBlockRows];
  const Rectangle<T>& pairs = work.pairs;
  const auto part = static_cast<int>(blockIdx.y);
  const int lane = static_cast<int>(threadIdx.x) % kWarp;
  const int warp = static_cast<int>(threadIdx.x) / kWarp;
  const int top = static_cast<int>(blockIdx.x) * kBlockRows;

  ThreadRows<T, kRows> rows(pairs.rows, top + lane);
  const int first = (part * work.warps + warp) * kWarp;
  const int stride = work.parts * work.warps * kWarp;
  Point<T> next = pairs.columns.point(first + lane);
  for (int left = first; left < pairs.columns.count; left += stride) {
    __syncwarp();  // the last tile has been read
    tiles[warp][lane] = next;
    __syncwarp();
    next = pairs.columns.point(left + stride + lane);  // arrives during the arithmetic
    if (left + kWarp > pairs.columns.count ||
        (pairs.has_diagonal && left >= top && left < top + kBlockRows)) {
      add_tile<T, kRows, true>(pairs, rows, tiles[warp], left);
    } else {
      add_tile<T, kRows, false>(pairs, rows, tiles[warp], left);
    }
  }

#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    const Triple<T> sum = rows.sum(r);
    partial[warp][0][r * kWarp + lane] = sum.x;
    partial[warp][1][r * kWarp + lane] = sum.y;
    partial[warp][2][r * kWarp + lane] = sum.z;
  }
  __syncthreads();
  for (int item = static_cast<int>(threadIdx.x); item < 3 * kBlockRows;
       item += work.warps * kWarp) {
    const int axis = item / kBlockRows;
    const int row = item % kBlockRows;
    if (top + row >= pairs.rows.count) continue;
    T total = 0;
    for (int other = 0; other < work.warps; ++other) total += partial[other][axis][row];
    if (work.parts == 1) {
      pairs.rows.finish(axis, top + row, total, work.then);
    } else {
      work.part_sum(part, axis, top + row) = total;
    }
  }
}

/// A thread for each row and axis.
template <class T>
__global__ void add_parts_kernel(const DirectWork<T> work) {
  const auto row = static_cast<int>(blockIdx.x * kAddingThreads + threadIdx.x);
  const auto axis = static_cast<int>(blockIdx.y);
  if (row >= work.pairs.rows.count) return;
  T total = 0;
  for (int part = 0; part < work.parts; ++part) total += work.part_sum(part, axis, row);
  work.pairs.rows.finish(axis, row, total, work.then);
}

template <class T>
auto kernel_for(const Tiling& tiling) {
  if (tiling.rows_per_thread == 1) return direct_kernel<T, 1>;
  return tiling.rows_per_thread == 2 ? direct_kernel<T, 2> : direct_kernel<T, 4>;
}

template <class T>
cudaError_t launch_direct(const Target& target, const ForceWork& given) {
  const Tiling& tiling = given.tiling;
  const std::size_t rows = given.pairs.rows.count;
  const DirectWork<T> work{Rectangle<T>::of(given.pairs, given.softening_squared), tiling.warps,
                           tiling.column_parts, reinterpret_cast<T*>(given.scratch),
                           Updates::of(given.then)};
  const cudaError_t error =
      launch(kernel_for<T>(tiling),
             {blocks_for(rows, tiling.rows_per_thread * kWarp), static_cast<unsigned>(work.parts)},
             tiling.warps * kWarp, target.stream, work);
  if (error != cudaSuccess || work.parts == 1) return error;
  return launch(add_parts_kernel<T>, {blocks_for(rows, kAddingThreads), 3}, kAddingThreads,
                target.stream, work);
}

}  // namespace

cudaError_t add_direct_forces(const Target& target, const ForceWork& work) {
  return work.pairs.rows.precision == Precision::fp64 ? launch_direct<double>(target, work)
                                                      : launch_direct<float>(target, work);
}

cudaError_t resident_direct_blocks(const Tiling& tiling, Precision precision, int& blocks) {
  const int threads = tiling.warps * kWarp;
  return precision == Precision::fp64 ? resident_blocks(kernel_for<double>(tiling), threads, blocks)
                                      : resident_blocks(kernel_for<float>(tiling), threads, blocks);
}

}  // namespace nbodymark::gpu
