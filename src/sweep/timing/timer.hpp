#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "src/sweep/timing/loops.hpp"

namespace nbodymark {

/// Times and checks the sizes of one series. It prints nothing, and every call is collective.
class SeriesTimer {
 public:
  SeriesTimer(const Team& team, SweepBackend& backend, const Series& series, Watchdog& watchdog);

  /// Makes the first calls of a size. Returns the seconds that measure() would take at their pace.
  double probe(const Size& size, bool in_place);
  CallResult measure();

 private:
  [[nodiscard]] std::uint64_t iterations() const;
  [[nodiscard]] std::uint64_t warmup_iterations() const;
  [[nodiscard]] bool is_large() const;
  [[nodiscard]] bool is_timed(int process_in_group) const;
  void warm_up();
  /// Returns the seconds that the call took.
  double check_one_call();
  void check_window();
  void check_barrier();
  /// Runs `loop`, of that many calls `rounds` times, between poison and a check.
  void checked(std::uint64_t calls, std::uint64_t rounds, const std::function<void()>& loop);
  [[nodiscard]] GroupResult combine(int first_group, int groups, std::span<const double> means_us,
                                    std::span<const Overlap> overlaps) const;
  void add_single_calls(CallResult& result);
  [[nodiscard]] std::vector<std::uint64_t> wrong_by_rank() const;

  Team team_;
  const Series& series_;
  const Method& method_;
  SeriesBuffers buffers_;
  DataCheck check_;
  Loops loops_;
  int legs_;
  std::size_t largest_bytes_;
  double clock_step_seconds_ = 0;
  // Of this size.
  Size size_{};
  bool in_place_ = false;
  double call_seconds_ = 0;
};

}  // namespace nbodymark
