#pragma once

#include "nbodymark/schema/operations.hpp"

namespace nbodymark {

enum class WindowKind { allocate, create, dynamic };
enum class Sync { flush, flush_local, lock, lock_all, pscw, fence };

/// Whether the target takes part.
constexpr bool is_active(Sync sync) { return sync == Sync::pscw || sync == Sync::fence; }

inline Sync usual_sync(const Operation& operation) {
  return operation.window_directions == 2 ? Sync::pscw : Sync::flush;
}

/// The choices that windowed and one-sided benchmarks leave open.
struct Messaging {
  int window = 1;                 ///< messages in flight
  bool separate_buffers = false;  ///< one for each of them
  bool replies = true;            ///< to a window that went both ways
  WindowKind window_kind = WindowKind::allocate;
  Sync sync = Sync::flush;
  bool scatters_equal_blocks = false;  ///< Reduce_scatter calls MPI_Reduce_scatter_block

  /// For a window of that many messages, if the operation has one.
  static Messaging of(const Operation& operation, int window) {
    return {.window = operation.is_windowed() ? window : 1,
            .separate_buffers = operation.one_sided,
            .sync = usual_sync(operation)};
  }
};

}  // namespace nbodymark
