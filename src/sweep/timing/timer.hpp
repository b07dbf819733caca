#pragma once

#include <cstdint>
#include <vector>

#include "nbodymark/session/watchdog.hpp"
#include "src/sweep/timing/buffers.hpp"
#include "src/sweep/timing/measurement.hpp"

namespace nbodymark {

/// Times and checks the sizes of one series. It prints nothing.
class SeriesTimer {
 public:
  SeriesTimer(const Communicator& processes, Fabric& fabric, const Series& series,
              Watchdog& watchdog);

  /// Collective.
  CallResult measure(const Size& size, bool in_place);

 private:
  std::uint64_t warm_up(std::size_t block_bytes);
  /// Each returns this process's mean seconds a call.
  double time_calls(std::uint64_t count);
  double time_each_call(std::uint64_t count, int barriers);
  double time_whole_loop(std::uint64_t count);
  void add_percentiles(CallResult& result);
  void check(CallResult& result);

  const Communicator& processes_;
  Fabric& fabric_;
  const Series& series_;
  const Method& method_;
  Watchdog& watchdog_;
  SeriesBuffers buffers_;
  std::vector<double> arrivals_;
  std::vector<double> durations_;
  std::size_t previous_bytes_ = 0;
  std::uint64_t previous_count_ = UINT64_MAX;
};

}  // namespace nbodymark
