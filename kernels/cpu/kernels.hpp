#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "kernels/work.hpp"

namespace nbodymark::cpu {

/// The most columns that one call of a pair kernel takes: their positions, masses and
/// accelerations (14 KiB) stay in half of an L1 cache.
constexpr std::size_t tile_columns(Precision precision) { return 2048 / real_bytes(precision); }

/// Single-threaded kernels for one SIMD target and precision. Forces are added, with G = 1.
struct Kernels {
  using AddForces = void (*)(const Pairs& tile, double softening_squared);

  AddForces symmetric;
  AddForces direct;
  AddForces exact;
  PairSums (*pair_sums)(const Pairs& tile, double softening_squared);
  /// Applies the update to elements [begin, end), both multiples of kBodyQuantum.
  void (*update)(const Update& update, std::size_t begin, std::size_t end);
  /// Runs independent multiply-adds and returns how many vector instructions that was.
  double (*issue_multiply_adds)(std::size_t rounds);
  std::size_t lanes;
};

/// The SIMD targets that are compiled in and that this CPU runs, best first.
std::vector<std::string> available_isas();

/// `isa` is one of available_isas().
Kernels kernels_for(const std::string& isa, Precision precision);

}  // namespace nbodymark::cpu
