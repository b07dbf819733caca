#include "nbodymark/comm/watchdog.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <utility>

#include "nbodymark/core/stopwatch.hpp"

namespace nbodymark {

Watchdog::Watchdog(const Job& job, double limit_seconds)
    : whom_(job.describe(job.world.rank())),
      limit_seconds_(limit_seconds),
      // The lowest live rank speaks first, and its exit usually ends the others before they do.
      turn_seconds_(2.0 * std::min(job.world.rank(), 2)) {
  if (limit_seconds > 0)
    thread_ = std::jthread([this](const std::stop_token& stop) { patrol(stop); });
}

void Watchdog::watch(std::string activity) {
  const std::scoped_lock lock(mutex_);
  activity_ = std::move(activity);
  beat();
}

void Watchdog::patrol(const std::stop_token& stop) {
  const std::chrono::duration<double> interval(std::clamp(limit_seconds_ / 10, 0.01, 5.0));
  std::unique_lock lock(mutex_);
  std::uint64_t seen = 0;
  Stopwatch still;
  while (!sleep_.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    if (std::exchange(seen, beats_.load()) != seen || activity_.empty()) still = {};
    if (still.seconds() < limit_seconds_ + turn_seconds_) continue;
    print_error(
        fmt::format("timed out: {} has made no progress in {} for {:g} s; if that can be "
                    "healthy, raise --timeout",
                    whom_, activity_, limit_seconds_));
    std::_Exit(static_cast<int>(ExitCode::failed));
  }
}

}  // namespace nbodymark
