#include "src/nbody/backends/cuda/tilings.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "nbodymark/core/error.hpp"

namespace nbodymark {
namespace {

using gpu::Tiling;

constexpr int kMostColumnParts = 8;
constexpr double kWarp = 32;
constexpr double kSchedulers =
    4;  // of a multiprocessor; each issues one warp's instruction a cycle

// Estimates, in cycles. They only order the short list, which is then timed.
constexpr double kLaunchCycles = 3000;
constexpr double kWarpSetUpCycles = 150;
constexpr double kScratchBytesPerCycle = 12;  // for each multiprocessor

/// What a warp does for each column, from the counts of scripts/sass-count.
struct ColumnCost {
  double arithmetic_per_row;  ///< instructions in the kernel's precision
  double others_per_row;
  double others;
  double memory_cycles;  ///< loads from shared memory and shuffles, in a pipe that all share
};

double column_cycles(const Tiling& tiling, Precision precision, const GpuTraits& gpu) {
  const bool is_wide = precision == Precision::fp64;
  const ColumnCost direct = is_wide ? ColumnCost{16, 2.5, 2, 2} : ColumnCost{12, 1.25, 1, 1};
  const ColumnCost symmetric = is_wide ? ColumnCost{20, 3, 13, 14} : ColumnCost{16, 1, 10, 7};
  const ColumnCost& cost = tiling.kernel == ForceKernel::direct ? direct : symmetric;
  const double rows = tiling.rows_per_thread;
  const double lanes = (is_wide ? gpu.fp64_lanes : gpu.fp32_lanes) / kSchedulers;
  return std::max({rows * (cost.arithmetic_per_row + cost.others_per_row) + cost.others,
                   rows * cost.arithmetic_per_row * kWarp / lanes,
                   cost.memory_cycles * kSchedulers});
}

class Model {
 public:
  Model(const Tiling& tiling, const GpuTraits& gpu, Precision precision)
      : tiling_(tiling),
        multiprocessors_(gpu.multiprocessors),
        resident_blocks_(std::max(1, gpu.resident_blocks(tiling, precision))),
        column_cycles_(column_cycles(tiling, precision, gpu)),
        vector_bytes_(3.0 * static_cast<double>(real_bytes(precision))) {}

  /// Of one rank's part in one evaluation of the forces.
  [[nodiscard]] double cycles(const Partition& partition) const {
    const auto bodies = static_cast<double>(partition.count(0));
    if (tiling_.kernel == ForceKernel::direct) return partition.ranks * direct(bodies);
    return symmetric(bodies, true) + (partition.ranks - 1) / 2.0 * symmetric(bodies, false);
  }

 private:
  /// The busiest multiprocessor sets the time, and few warps leave its pipes idle now and then.
  [[nodiscard]] double launch(double blocks, double columns_per_warp) const {
    const double own_blocks = std::ceil(blocks / multiprocessors_);
    const double warps_per_scheduler = tiling_.warps / kSchedulers;
    const double resident_warps = std::min(own_blocks, resident_blocks_) * warps_per_scheduler;
    return kLaunchCycles + own_blocks * warps_per_scheduler * (1 + 0.25 / resident_warps) *
                               (kWarpSetUpCycles + columns_per_warp * column_cycles_);
  }

  [[nodiscard]] double adding(double vectors) const {
    return kLaunchCycles + vectors * vector_bytes_ / kScratchBytesPerCycle / multiprocessors_;
  }

  [[nodiscard]] double direct(double bodies) const {
    const double parts = tiling_.column_parts;
    return launch(std::ceil(bodies / (kWarp * tiling_.rows_per_thread)) * parts,
                  kWarp * std::ceil(bodies / (kWarp * tiling_.warps * parts))) +
           (parts > 1 ? adding(parts * bodies) : 0);
  }

  [[nodiscard]] double symmetric(double bodies, bool is_within) const {
    const double tile = tiling_.tile_bodies();
    const double side = std::ceil(bodies / tile);
    const double panels_a_side = std::ceil(side / tiling_.panel_tiles);
    const auto square = [&](double count) { return count * (is_within ? (count + 1) / 2 : count); };
    const double panels = square(panels_a_side);
    const double tiles = square(side) / panels;
    return panels * (launch(tiles, tile) + adding(2 * tile * tiles));
  }

  Tiling tiling_;
  double multiprocessors_;
  double resident_blocks_;
  double column_cycles_;
  double vector_bytes_;
};

}  // namespace

std::vector<Tiling> all_tilings(Precision precision) {
  std::vector<Tiling> all;
  for (const int rows : {1, 2, 4}) {
    for (const int warps : {4, 8}) {
      for (int parts = 1; parts <= kMostColumnParts; parts *= 2)
        all.push_back({ForceKernel::direct, rows, warps, parts});
    }
  }
  for (const std::size_t row_bytes : {8, 16, 32}) {
    for (const int tiles : {4, 16, 64, 128}) {
      all.push_back({.kernel = ForceKernel::symmetric,
                     .rows_per_thread = static_cast<int>(row_bytes / real_bytes(precision)),
                     .panel_tiles = tiles});
    }
  }
  return all;
}

std::string name_of(const Tiling& tiling) {
  if (tiling.kernel == ForceKernel::symmetric)
    return fmt::format("symmetric-t{}-p{}", tiling.tile_bodies(), tiling.panel_tiles);
  return fmt::format("direct-r{}-w{}-s{}", tiling.rows_per_thread, tiling.warps,
                     tiling.column_parts);
}

GpuTraits traits_of(const gpu::Queue& queue) {
  queue.activate();
  const int capability = 10 * queue.attribute(cudaDevAttrComputeCapabilityMajor) +
                         queue.attribute(cudaDevAttrComputeCapabilityMinor);
  const int lanes = capability <= 80 ? 64 : 128;
  const int ratio = std::clamp(queue.attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio), 1, 64);
  return {queue.multiprocessors(), lanes, lanes / ratio,
          [](const Tiling& tiling, Precision precision) {
            int blocks = 0;
            gpu::check(tiling.kernel == ForceKernel::direct
                           ? gpu::resident_direct_blocks(tiling, precision, blocks)
                           : gpu::resident_symmetric_blocks(tiling, precision, blocks),
                       "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
            return blocks;
          }};
}

std::vector<Tiling> short_list(std::vector<Tiling> tilings, const GpuTraits& gpu,
                               const Partition& partition) {
  constexpr std::size_t kLength = 6;
  constexpr int kMostAlike = 2;  // with the same code, but only one of the symmetric kernel
  std::vector<std::pair<double, std::size_t>> ranking;
  for (std::size_t at = 0; at < tilings.size(); ++at)
    ranking.emplace_back(Model(tilings[at], gpu, partition.precision).cycles(partition), at);
  std::ranges::sort(ranking);

  std::vector<Tiling> ranked;
  for (const auto& [cycles, at] : ranking) ranked.push_back(tilings[at]);
  std::set<std::size_t> places;
  const auto add_best = [&](const auto& suits) {
    for (std::size_t at = 0; at < ranked.size(); ++at) {
      if (!suits(ranked[at])) continue;
      places.insert(at);
      return;
    }
  };
  for (const ForceKernel kernel : {ForceKernel::direct, ForceKernel::symmetric})
    add_best([&](const Tiling& tiling) { return tiling.kernel == kernel; });
  add_best([](const Tiling& tiling) {
    return tiling.kernel == ForceKernel::direct && tiling.column_parts == 1;
  });
  // A transfer's blocks start only when others end.
  if (partition.ranks > 1)
    add_best([](const Tiling& tiling) { return tiling.column_parts == kMostColumnParts; });
  for (std::size_t at = 0; at < ranked.size() && places.size() < kLength; ++at) {
    const auto alike = std::ranges::count_if(places, [&](std::size_t place) {
      return ranked[place].kernel == ranked[at].kernel &&
             ranked[place].rows_per_thread == ranked[at].rows_per_thread;
    });
    if (alike < (ranked[at].kernel == ForceKernel::direct ? kMostAlike : 1)) places.insert(at);
  }
  tilings.clear();
  for (const std::size_t place : places) tilings.push_back(ranked[place]);
  return tilings;
}

}  // namespace nbodymark
