#include "src/nbody/backends/row_plan.hpp"

#include <algorithm>

#include "kernels/work.hpp"

namespace nbodymark {
namespace {

/// Where a thread's work begins, if the quanta of rows are laid end to end.
RowShare::Cut cut_before(std::size_t rows, std::size_t columns, std::size_t thread,
                         std::size_t threads) {
  const std::size_t quanta = round_up(rows, kBodyQuantum) / kBodyQuantum;
  const std::size_t top = std::min(rows, quanta * thread / threads * kBodyQuantum);
  // With under a quantum each, a thread would wait for the one before it.
  const std::size_t column = quanta < threads ? 0 : quanta * thread % threads * columns / threads;
  return {top, std::min(rows, top + kBodyQuantum), column / kBodyQuantum * kBodyQuantum};
}

}  // namespace

RowShare::RowShare(std::size_t rows, std::size_t columns, int thread, int threads)
    : begun(cut_before(rows, columns, thread + 1, threads)),
      bottom(begun.top),
      finished(cut_before(rows, columns, thread, threads)) {
  top = finished.column > 0 ? finished.bottom : finished.top;
}

}  // namespace nbodymark
