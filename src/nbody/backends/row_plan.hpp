#pragma once

#include <cstddef>

namespace nbodymark {

/// A thread's part of a one-sided kernel's work. Whole quanta of rows seldom divide evenly, so two
/// threads may share one by its columns, as in McNaughton's wrap-around rule. The earlier thread
/// takes the first columns before its other work, and the later thread goes on from those sums
/// after its own. So every row still adds its columns in ascending order.
struct RowShare {
  /// Part of a quantum of rows, or nothing if `column` is 0.
  struct Cut {
    std::size_t top = 0;
    std::size_t bottom = 0;
    std::size_t column = 0;
  };

  RowShare(std::size_t rows, std::size_t columns, int thread, int threads);

  Cut begun;        ///< up to its column, for the next thread to finish
  std::size_t top;  ///< of the rows that are wholly this thread's
  std::size_t bottom;
  Cut finished;  ///< from its column on, once the previous thread has begun it
};

}  // namespace nbodymark
