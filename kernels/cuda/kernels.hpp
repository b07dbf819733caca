#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/work.hpp"

// Each function queues kernels on the current GPU and returns the first launch's error. Forces are
// added, with G = 1. A diagonal, where there is one, is 0.
namespace nbodymark::gpu {

/// The kernels count a block's bodies in an int.
inline constexpr std::size_t kMostBodies = std::size_t{1} << 30;

struct Target {
  cudaStream_t stream;
  int multiprocessors;
};

/// How a force kernel divides its work, which settles the order of its sums.
struct Tiling {
  static constexpr int kSymmetricWarps = 4;

  ForceKernel kernel;
  int rows_per_thread = 1;      ///< direct: 1, 2 or 4. Symmetric: 8, 16 or 32 bytes of reals
  int warps = kSymmetricWarps;  ///< in a block. Direct: up to 8
  int column_parts = 1;         ///< direct: the blocks that share a row
  int panel_tiles = 1;          ///< symmetric: along each side of one launch

  /// Along each side of a block of the symmetric kernel.
  [[nodiscard]] constexpr int tile_bodies() const { return rows_per_thread * warps * 32; }

  /// For blocks of up to `bodies`.
  [[nodiscard]] constexpr std::size_t scratch_bytes(Precision precision, std::size_t bodies) const {
    const std::size_t vector_bytes = 3 * real_bytes(precision);
    if (kernel != ForceKernel::symmetric)
      return column_parts > 1 ? column_parts * bodies * vector_bytes : 0;
    const std::size_t tile = tile_bodies();
    const std::size_t side = std::min<std::size_t>(panel_tiles, (bodies + tile - 1) / tile);
    return side * side * 2 * tile * vector_bytes;
  }
};

/// That one launch applies.
inline constexpr std::size_t kMostUpdates = 5;

struct ForceWork {
  Pairs pairs;
  double softening_squared;
  Tiling tiling;
  std::byte* scratch;
  /// Applied to each body as soon as its force is whole, which saves their launch. The pairs must
  /// then be those within a whole block, whose positions the updates leave alone.
  std::span<const Update> then;
};

/// One launch, or two with column parts.
cudaError_t add_direct_forces(const Target& target, const ForceWork& work);
/// Two launches for each panel.
cudaError_t add_symmetric_forces(const Target& target, const ForceWork& work);
cudaError_t add_exact_forces(const Target& target, const Pairs& pairs, double softening_squared);

/// How many of that kernel's blocks a multiprocessor of the current GPU holds at once.
cudaError_t resident_direct_blocks(const Tiling& tiling, Precision precision, int& blocks);
cudaError_t resident_symmetric_blocks(const Tiling& tiling, Precision precision, int& blocks);

/// Writes one PairSums for each row.
cudaError_t sum_pairs_by_row(const Target& target, const Pairs& pairs, double softening_squared,
                             PairSums* by_row);

cudaError_t apply_updates(const Target& target, std::span<const Update> updates,
                          Precision precision, std::size_t reals);

/// From r² to r⁻³, in the symmetric and direct kernels.
constexpr double weight_flops(Precision precision) { return precision == Precision::fp64 ? 8 : 3; }

/// Runs independent multiply-adds. Each of the probe's threads writes how many it made.
cudaError_t issue_multiply_adds(const Target& target, Precision precision, std::size_t rounds,
                                double* counts);
std::size_t probe_threads(int multiprocessors);
double probe_flops_per_round(int multiprocessors);

/// Word i is (i + 1) × factor, with the bits of `flip` inverted. Without flips, the sum of several
/// patterns is the pattern of their factors' sum.
struct WordPattern {
  std::uint64_t factor = 0;
  std::uint64_t flip = 0;
};

cudaError_t write_words(cudaStream_t stream, std::span<std::uint64_t> words, WordPattern pattern);
/// Adds the number of words that differ to a counter on the GPU.
cudaError_t check_words(cudaStream_t stream, std::span<std::uint64_t> words, WordPattern pattern,
                        unsigned long long* wrong);

/// Fails if the program holds no code for the current GPU.
cudaError_t find_kernel_image();

}  // namespace nbodymark::gpu
