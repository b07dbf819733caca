#include "src/sweep/timing/lateness.hpp"

#include <algorithm>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {

std::optional<Lateness> judge_lateness(std::span<const ArrivalLag> processes, double call_seconds) {
  std::vector<double> lags;
  double clock_error_seconds = 0;
  for (const ArrivalLag& process : processes) {
    lags.push_back(process.lag_seconds);
    clock_error_seconds = std::max(clock_error_seconds, process.clock_error_seconds);
  }
  const auto latest = std::ranges::max_element(lags);
  const double behind_seconds = *latest - percentile(lags, 50);
  // The clock's error is the latency down a tree, and a barrier releases ranks within a few of
  // those.
  constexpr double kLeastSeconds = 10e-6;
  if (behind_seconds <= std::max(kLeastSeconds + 6 * clock_error_seconds, call_seconds / 10))
    return std::nullopt;
  return Lateness{static_cast<int>(latest - lags.begin()), behind_seconds};
}

std::optional<Lateness> find_late_process(const Communicator& processes,
                                          std::vector<double> arrivals, const ClockReading& before,
                                          const ClockReading& after, double call_seconds) {
  constexpr std::size_t kFewestCalls = 8;
  if (arrivals.size() < kFewestCalls) return std::nullopt;
  for (double& arrival : arrivals) arrival = on_root_clock(arrival, before, after);
  std::vector<double> lags = arrivals;
  processes.min(lags);
  for (std::size_t call = 0; call < lags.size(); ++call) lags[call] = arrivals[call] - lags[call];
  return judge_lateness(
      processes.all_gather(
          ArrivalLag{percentile(lags, 25), std::max(before.error_seconds, after.error_seconds)}),
      call_seconds);
}

}  // namespace nbodymark
