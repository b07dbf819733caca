#pragma once

#include <algorithm>
#include <array>

#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/operations.hpp"

namespace nbodymark {

enum class WindowKind { allocate, create, dynamic };
enum class Sync { flush, flush_local, lock, lock_all, pscw, fence };

/// Whether the target takes part.
constexpr bool is_active(Sync sync) { return sync == Sync::pscw || sync == Sync::fence; }

inline Sync default_sync(const Operation& operation) {
  if (is_among(operation.name, "window accumulate_to_root")) return Sync::fence;
  if (operation.one_sided && operation.name.ends_with("_local")) return Sync::flush_local;
  return operation.window_directions == 2 ? Sync::pscw : Sync::flush;
}

/// Under Sync::fence, whether an iteration has a fence before its transfers too, and whether the
/// two say that no transfer precedes or follows.
enum class Fences { both, closing_only, both_with_assertions };

/// The choices that windowed and one-sided benchmarks leave open.
struct Messaging {
  int window = 1;                 ///< messages in flight
  bool separate_buffers = false;  ///< one for each of them
  bool replies = true;            ///< to a window that went both ways
  WindowKind window_kind = WindowKind::allocate;
  Sync sync = Sync::flush;
  Fences fences = Fences::both;
  bool locks_exclusively = false;
  bool aggregates = false;             ///< one-sided transfers are completed only after the loop
  std::array<int, 2> threads{0, 0};    ///< of each rank of a ping-pong; 0 if the main thread calls
  bool scatters_equal_blocks = false;  ///< Reduce_scatter calls MPI_Reduce_scatter_block
  /// A window that shares one buffer is checked with this many. From `first_apart` on, each message
  /// gets its own buffer, and the last buffer takes all the others.
  int check_buffers = 1;
  int first_apart = 0;

  [[nodiscard]] int most_threads() const { return std::max(threads[0], threads[1]); }
  [[nodiscard]] int buffers() const {
    return std::max(most_threads(), separate_buffers ? window : check_buffers);
  }
  [[nodiscard]] std::size_t buffer_of(int message) const {
    return std::min<unsigned>(message - first_apart, buffers() - 1);
  }

  /// For a window of that many messages, if the operation has one.
  static Messaging of(const Operation& operation, int window) {
    return {.window = operation.is_windowed() ? window : 1,
            .separate_buffers = operation.one_sided,
            .sync = default_sync(operation)};
  }
};

}  // namespace nbodymark
