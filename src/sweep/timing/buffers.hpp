#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/sweep/fabric/fabric.hpp"
#include "src/sweep/timing/series.hpp"

namespace nbodymark {

/// What each rank allocates for a series whose largest block has that size.
double buffer_bytes_needed(const Series& series, const Size& size);

/// The send and receive buffers of this process's ranks for one series, and the calls on them.
class SeriesBuffers {
 public:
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

  /// Collective. Makes one call on fresh data and poisoned receive buffers, and adds each local
  /// rank's count of wrong elements to `wrong`.
  void check(std::uint64_t pass, std::span<std::uint64_t> wrong);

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
  [[nodiscard]] std::vector<Segment> expected(int local_rank, const Pattern& pattern) const;

  Fabric& fabric_;
  const Series& series_;
  const Method& method_;
  int first_rank_;
  std::size_t send_capacity_bytes_ = 0;
  std::size_t receive_capacity_bytes_ = 0;
  std::vector<Buffer> sends_;
  std::vector<Buffer> receives_;
  Slide send_slide_;
  Slide receive_slide_;
  bool calls_vary_ = false;
  std::vector<Call> calls_;
};

}  // namespace nbodymark
