#pragma once

#include <algorithm>
#include <cstddef>

#include "kernels/work.hpp"

namespace nbodymark {

/// Bodies dealt to ranks in consecutive blocks that differ by at most one. A block may be empty.
struct Partition {
  std::size_t bodies;
  int ranks;
  Precision precision;

  [[nodiscard]] std::size_t begin(int rank) const {
    return rank * (bodies / ranks) + std::min<std::size_t>(rank, bodies % ranks);
  }
  [[nodiscard]] std::size_t count(int rank) const { return begin(rank + 1) - begin(rank); }

  /// Reals in one of a block's arrays, the same on every rank.
  [[nodiscard]] std::size_t stride() const { return array_stride(count(0)); }
  /// A block of x, y and z; and one with the masses too.
  [[nodiscard]] std::size_t vector_bytes() const { return 3 * stride() * real_bytes(precision); }
  [[nodiscard]] std::size_t position_bytes() const { return 4 * stride() * real_bytes(precision); }

  [[nodiscard]] BodyRange block(int rank, const std::byte* positions,
                                std::byte* accelerations) const {
    return {precision, count(rank), positions, stride(), accelerations, stride()};
  }
};

}  // namespace nbodymark
