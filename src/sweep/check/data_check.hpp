#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "src/sweep/timing/buffers.hpp"

namespace nbodymark {

/// Checks single calls on a series' buffers: that the right data arrives, and that the library
/// changes neither the send buffer nor the guard bytes on both sides of each buffer.
class DataCheck {
 public:
  DataCheck(SweepBackend& backend, const Series& series, SeriesBuffers& buffers)
      : backend_(backend), series_(series), buffers_(buffers) {}

  /// Starts on the calls that the buffers have just selected.
  void begin();
  /// False without checks, or if the library does not define the result of these calls.
  [[nodiscard]] bool is_on() const { return !most_wrong_.empty(); }

  /// Whether the result of the last of that many calls is defined, when they run `rounds` times.
  [[nodiscard]] bool defines_last_of(std::uint64_t calls, std::uint64_t rounds) const;

  /// The calls that are prepared from now on send other data than any before.
  void use_new_data() { ++data_number_; }
  /// Gives that call its data to send, poison where it receives, and guard bytes. `is_alone` says
  /// that no other call runs before inspect().
  void prepare(std::uint64_t call, bool is_alone);
  /// Counts what is wrong after the call that was prepared.
  void inspect();
  /// Records a fault that is not in the data.
  void mark_wrong() { most_wrong_.at(0) = 1; }

  /// By local rank, the most wrong elements in one check since begin(); empty if there are no
  /// checks.
  [[nodiscard]] const std::vector<std::uint64_t>& most_wrong() const { return most_wrong_; }

 private:
  [[nodiscard]] Pattern pattern_of(const Call& call, std::uint64_t salt) const;
  using OriginOf = decltype(Benchmark::origin);
  [[nodiscard]] std::vector<Segment> received(int rank, const Call& call, const Pattern& pattern,
                                              OriginOf origin_of) const;
  [[nodiscard]] std::vector<Segment> unevenly_received(int rank, const Call& call,
                                                       const Pattern& pattern) const;

  SweepBackend& backend_;
  const Series& series_;
  SeriesBuffers& buffers_;
  std::uint64_t data_number_ = 0;
  /// The first rank's send buffer and the data that it holds.
  std::tuple<const std::byte*, std::size_t, std::uint64_t> filled_;
  std::vector<std::vector<Segment>> afterwards_;  ///< by local rank, all that inspect() compares
  std::vector<std::uint64_t> most_wrong_;
};

}  // namespace nbodymark
