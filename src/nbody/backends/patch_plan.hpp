#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace nbodymark {

/// With fewer elements than this, waking the threads takes longer than adding them up.
inline constexpr std::size_t kFewestRealsForThreads = 1024;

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

  /// On the diagonal the rows are the first of the columns, and use their accumulators.
  [[nodiscard]] bool rows_have_own_sums() const { return rows.offset != columns.offset; }
};

/// The symmetric kernel's work, cut for threads. The rows form about √pieces strips, which are
/// laid end to end and cut into pieces, so the accumulators take O(N √threads) in all. The first
/// `threads` pieces hold most of the work, and smaller ones follow for whoever is free. A
/// triangle's tip is the last piece. The sums do not depend on who runs a piece.
struct PatchPlan {
  /// If `triangular`, row i meets only the columns after i.
  PatchPlan(std::size_t rows, std::size_t columns, bool triangular, int threads);

  /// Part of a side, which is added to the rows' accelerations or to the columns'.
  struct Share : Patch::Side {
    bool of_rows;
  };

  std::vector<std::vector<Patch>> pieces;
  /// What each thread adds up, in order. Their bodies do not overlap. One does all of a small sum.
  std::vector<std::vector<Share>> shares;
  std::size_t scratch_reals = 0;
};

/// Part `part` of `parts` of [0, count), cut at multiples of kBodyQuantum.
std::array<std::size_t, 2> even_share(std::size_t count, std::size_t part, std::size_t parts);

}  // namespace nbodymark
