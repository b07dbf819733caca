#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace nbodymark {

/// A rectangle of the interaction matrix, with private accumulators for its rows and its columns.
struct Patch {
  struct Side {
    std::size_t begin;
    std::size_t end;
    std::size_t offset;  ///< of its three accumulator arrays in the scratch space, in reals
    std::size_t stride;
  };
  Side rows;
  Side columns;
};

/// The symmetric kernel's work, cut for threads. The rows form about √pieces strips, which are
/// laid end to end and cut into pieces, so the accumulators take O(N √threads) in all. The first
/// `threads` pieces hold most of the work, and smaller ones follow for whoever is free. The sums
/// do not depend on who runs a piece.
struct PatchPlan {
  /// If `triangular`, row i meets only the columns after i.
  PatchPlan(std::size_t rows, std::size_t columns, bool triangular, int threads);

  std::vector<std::vector<Patch>> pieces;
  std::size_t scratch_reals = 0;
};

/// Part `part` of `parts` of [0, count), cut at multiples of kBodyQuantum.
std::array<std::size_t, 2> even_share(std::size_t count, std::size_t part, std::size_t parts);

}  // namespace nbodymark
