#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "src/sweep/backends/backend.hpp"
#include "src/sweep/timing/series.hpp"

namespace nbodymark {

/// What each rank allocates for a series whose largest block has that size.
double buffer_bytes_needed(const Series& series, const Size& size);
/// What MPI may allocate beside that.
double library_bytes_needed(const Series& series, const Size& size);

/// How many buffers the check of a window gives its messages of that size. It is 1 if no such check
/// is needed.
int window_check_buffers(const Series& series, const Size& size);

/// The send and receive buffers of this process's ranks for one series, and the calls on them.
class SeriesBuffers {
 public:
  /// Room for guard bytes on both sides of each buffer. A whole page preserves the alignment.
  static constexpr std::size_t kMarginBytes = 4096;

  /// Collective. `process` is the number within its group.
  SeriesBuffers(SweepBackend& backend, const Series& series, int process);

  /// Sets the size and placement of the calls that follow.
  void select(const Size& size, bool in_place);

  /// The calls of one iteration, which may move the root and slide the buffers.
  std::span<const Call> calls(std::uint64_t iteration) {
    if (calls_vary_) aim(iteration, 0, calls_);
    return calls_;
  }
  /// Makes a copy of some local ranks' calls, from that one on, into those of the iteration.
  void aim(std::uint64_t iteration, int first_local_rank, std::span<Call> calls) const;
  /// Makes the root move on with each call, or stay as the method says.
  void shift_root(bool shifts);

  /// Spreads the messages of a window over several buffers, or gathers them in one again.
  void spread_window(int check_buffers, int first_apart);

  [[nodiscard]] int first_rank() const { return first_rank_; }
  /// Of the selected calls.
  [[nodiscard]] std::size_t send_blocks() const;
  [[nodiscard]] std::size_t receive_blocks() const;
  /// How many calls in a row receive at different places.
  [[nodiscard]] std::size_t receive_places() const { return receive_slide_.places; }
  /// All that the rank's call of that iteration may write. In place, it holds what is sent too.
  [[nodiscard]] std::span<std::byte> writable(int local_rank, std::uint64_t iteration) const;

 private:
  /// Where successive calls find one buffer.
  struct Slide {
    std::size_t stride_bytes = 0;
    std::size_t places = 1;
    [[nodiscard]] std::size_t offset_bytes(std::uint64_t iteration) const {
      return iteration % places * stride_bytes;
    }
  };

  [[nodiscard]] Slide slide_for(std::size_t used_bytes, std::size_t capacity_bytes) const;
  /// One for each local rank.
  std::vector<std::shared_ptr<std::byte>> allocate(std::size_t bytes, Exposed role);

  SweepBackend& backend_;
  const Series& series_;
  const Method& method_;
  Messaging messaging_;
  int first_rank_;
  std::size_t send_capacity_bytes_ = 0;
  std::size_t receive_capacity_bytes_ = 0;
  std::vector<std::shared_ptr<std::byte>> sends_;
  std::vector<std::shared_ptr<std::byte>> receives_;
  std::vector<std::shared_ptr<void>> registrations_;  ///< which end before the buffers do
  Slide send_slide_;
  Slide receive_slide_;
  bool shifts_root_ = false;
  bool calls_vary_ = false;
  std::vector<Call> calls_;
};

}  // namespace nbodymark
