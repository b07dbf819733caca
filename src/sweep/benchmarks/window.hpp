#pragma once

#include <functional>

#include "nbodymark/core/buffer.hpp"
#include "src/sweep/benchmarks/mpi_rank.hpp"

namespace nbodymark {

/// An MPI window between a rank and its partner. Both make every call but put() and get().
class Window {
 public:
  /// `allocate` gives the memory, unless the kind is WindowKind::allocate.
  Window(MpiRank& mpi, WindowKind kind, std::size_t bytes,
         const std::function<Buffer(std::size_t)>& allocate);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  [[nodiscard]] std::byte* memory() const { return memory_; }

  /// These two enclose each loop. Outside them, a rank may read and write its own memory.
  void open();
  void close();

  /// One epoch, in which this rank makes `transfers` if it is an origin.
  template <class Transfers>
  void epoch(bool is_origin, bool is_target, const Transfers& transfers) {
    begin_epoch(is_origin, is_target);
    if (is_origin) transfers();
    end_epoch(is_origin, is_target);
  }
  /// `place` points into our own memory, and stands for the same offset in the partner's.
  void put(const std::byte* data, const std::byte* place) const;
  void get(std::byte* data, const std::byte* place) const;
  /// Opens the epochs of an iteration, each of which ends with a fence.
  void begin_iteration() const;

 private:
  void begin_epoch(bool is_origin, bool is_target) const;
  void end_epoch(bool is_origin, bool is_target) const;
  void synchronise_own_memory() const;
  [[nodiscard]] bool holds_lock_throughout() const;

  MpiRank& mpi_;
  Sync sync_;
  Buffer owned_ = no_buffer();
  std::byte* memory_ = nullptr;
  MPI_Aint partner_start_ = 0;
  MPI_Win handle_ = MPI_WIN_NULL;
  MPI_Group partner_ = MPI_GROUP_NULL;
};

}  // namespace nbodymark
