#pragma once

#include <cstdint>
#include <vector>

#include "nbodymark/collective/measurement.hpp"
#include "nbodymark/comm/watchdog.hpp"
#include "src/collective/buffers.hpp"

namespace nbodymark {

/// Times and checks the sizes of one series. It prints nothing.
class SeriesTimer {
 public:
  SeriesTimer(const Communicator& processes, Fabric& fabric, const FabricRules& rules,
              const Series& series, const SweepOptions& options, Watchdog& watchdog);

  /// Collective.
  CallResult measure(std::size_t block_elements, bool in_place);

 private:
  std::uint64_t warm_up(std::size_t block_bytes);
  [[nodiscard]] bool clocks_each_call() const;
  /// Each returns this process's mean seconds a call.
  double time_calls(std::uint64_t count);
  double time_each_call(std::uint64_t count, bool with_barriers);
  double time_whole_loop(std::uint64_t count);
  void add_percentiles(CallResult& result);
  void check(CallResult& result);

  const Communicator& processes_;
  Fabric& fabric_;
  const Series& series_;
  const SweepOptions& options_;
  Watchdog& watchdog_;
  SeriesBuffers buffers_;
  double legs_;  ///< PingPong's time is half the round trip
  std::vector<double> arrivals_;
  std::vector<double> durations_;
  std::size_t previous_bytes_ = 0;
  std::uint64_t previous_count_ = UINT64_MAX;
};

}  // namespace nbodymark
