#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "nbodymark/core/buffer.hpp"
#include "src/sweep/benchmarks/mpi_rank.hpp"

namespace nbodymark {

/// An MPI window and its epochs. All ranks make every call.
class Window {
 public:
  /// `allocate` gives the memory, unless the kind is WindowKind::allocate.
  Window(MpiRank& mpi, WindowKind kind, std::size_t bytes,
         const std::function<Buffer(std::size_t)>& allocate);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  [[nodiscard]] std::byte* memory() const { return memory_; }
  [[nodiscard]] MPI_Win handle() const { return handle_; }
  /// `place` points into our own memory, and stands for the same offset in a target's.
  [[nodiscard]] MPI_Aint displacement(const std::byte* place) const {
    return partner_start_ + (place - memory_);
  }

  /// These two enclose each loop. Outside them, a rank may read and write its own memory.
  void open();
  void close();

  /// One iteration, in which the origins make `transfers`.
  template <class Transfers>
  void one_epoch(const Transfers& transfers) {
    if (sync_ == Sync::fence) begin_fenced_iteration();
    epoch(is_origin_, !is_origin_ || mpi_.benchmark().all_are_origins, transfers);
  }
  /// The same, but where the target takes part it then has its own turn.
  template <class Transfers>
  void in_turns(const Transfers& transfers) {
    one_epoch(transfers);
    if (is_active(sync_)) epoch(!is_origin_, is_origin_, transfers);
  }
  /// Completes the transfers that have been aggregated.
  void complete() {
    if (std::exchange(is_pending_, false)) end_epoch(is_origin_, false);
  }

 private:
  template <class Transfers>
  void epoch(bool is_origin, bool is_target, const Transfers& transfers) {
    begin_epoch(is_origin, is_target);
    if (is_origin) transfers();
    is_pending_ = mpi_.messaging.aggregates;
    if (!is_pending_) end_epoch(is_origin, is_target);
  }
  void begin_fenced_iteration() const;
  void begin_epoch(bool is_origin, bool is_target) const;
  void end_epoch(bool is_origin, bool is_target) const;
  void lock() const;
  void unlock() const;
  void flush() const;
  void fence(int assertion) const;
  void synchronise_own_memory() const;
  [[nodiscard]] bool holds_lock_throughout() const;

  MpiRank& mpi_;
  Sync sync_;
  bool is_origin_;
  std::vector<int> targets_;  ///< empty for all ranks
  bool is_pending_ = false;
  Buffer owned_ = no_buffer();
  std::byte* memory_ = nullptr;
  MPI_Aint partner_start_ = 0;
  MPI_Win handle_ = MPI_WIN_NULL;
  MPI_Group partner_ = MPI_GROUP_NULL;
};

}  // namespace nbodymark
