#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "src/sweep/fabric/fabric.hpp"
#include "src/sweep/timing/series.hpp"

namespace nbodymark {

/// What each rank allocates for a series whose largest block has that size.
double buffer_bytes_needed(const Series& series, const Size& size);
/// What MPI may allocate beside that.
double library_bytes_needed(const Series& series, const Size& size);

/// The send and receive buffers of this process's ranks for one series, and the calls on them.
class SeriesBuffers {
 public:
  /// Collective. `process` is the number within its group.
  SeriesBuffers(Fabric& fabric, const Series& series, int process);

  /// Sets the size and placement of the calls that follow.
  void select(const Size& size, bool in_place);

  /// The calls of one iteration, which may move the root and slide the buffers.
  std::span<const Call> calls(std::uint64_t iteration) {
    if (calls_vary_) aim(iteration);
    return calls_;
  }

  /// Whether the library defines the result of the selected calls.
  [[nodiscard]] bool checkable() const;

  /// Whether it also defines what the last of that many calls leaves, when they run `rounds` times.
  [[nodiscard]] bool defines_last_of(std::uint64_t calls, std::uint64_t rounds) const;

  /// Gives that call the data of that pass to send, and poison where it receives.
  void poison(std::uint64_t call, std::uint64_t pass);
  /// Afterwards, raises each local rank's entry to its count of wrong elements.
  void count_wrong(std::uint64_t call, std::uint64_t pass, std::span<std::uint64_t> most_wrong);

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
  void aim(std::uint64_t iteration);
  std::shared_ptr<std::byte> allocate(int local_rank, std::size_t bytes, Exposed role);
  [[nodiscard]] Pattern pattern_of(std::uint64_t pass) const;
  [[nodiscard]] std::vector<Segment> expected(int local_rank, const Pattern& pattern) const;

  Fabric& fabric_;
  const Series& series_;
  const Method& method_;
  int first_rank_;
  std::size_t send_capacity_bytes_ = 0;
  std::size_t receive_capacity_bytes_ = 0;
  std::vector<std::shared_ptr<std::byte>> sends_;
  std::vector<std::shared_ptr<std::byte>> receives_;
  Slide send_slide_;
  Slide receive_slide_;
  bool calls_vary_ = false;
  std::pair<const std::byte*, std::uint64_t>
      filled_;  ///< the first rank's send buffer, and the pass
  std::vector<Call> calls_;
};

}  // namespace nbodymark
