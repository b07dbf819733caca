#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "kernels/work.hpp"

namespace nbodymark::cpu {

/// The multiply-adds in each chain of a round of the peak probe. Their sum is exact in fp32.
inline constexpr std::size_t kProbeLinksPerRound = 32768;

/// What a fast kernel sums. Summing forces takes three products fewer for a pair than summing both
/// accelerations, and six additions more, which suits a core with pipes that only add. It cannot
/// move a massless body.
enum class Form { one_sided, accelerations, forces };

/// Single-threaded kernels for one SIMD target and precision. Forces are added, with G = 1.
struct Kernels {
  using AddForces = void (*)(const Pairs& tile, double softening_squared);

  AddForces symmetric;
  AddForces symmetric_forces;
  AddForces direct;
  AddForces exact;
  PairSums (*pair_sums)(const Pairs& tile, double softening_squared);
  /// Applies the update to elements [begin, end), both multiples of kBodyQuantum.
  void (*update)(const Update& update, std::size_t begin, std::size_t end);
  /// Runs independent multiply-adds, and returns their flops.
  double (*issue_multiply_adds)(std::size_t rounds);
  std::size_t lanes;             ///< in a vector
  std::size_t tile_columns;      ///< the most that one call of a pair kernel takes
  double weight_flops;           ///< from r² to r⁻³, in the symmetric and direct kernels
  double flops_saved_by_forces;  ///< for a pair
};

/// Whether this processor has vector pipes that only add, as AMD's Zen has.
bool has_spare_adders();

/// The SIMD targets that are compiled in and that this CPU runs, best first.
std::vector<std::string> available_isas();

/// `isa` is one of available_isas(). `spare_adders` chooses the order of the work, and changes no
/// bits.
Kernels kernels_for(const std::string& isa, Precision precision,
                    bool spare_adders = has_spare_adders());

}  // namespace nbodymark::cpu
