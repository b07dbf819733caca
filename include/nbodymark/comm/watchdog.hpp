#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>

#include "nbodymark/comm/job.hpp"

namespace nbodymark {

/// Ends the process, and so the job, with exit code 1 when this rank has made no progress for too
/// long. Its thread makes no MPI call.
class Watchdog {
 public:
  /// A limit of 0 is none.
  Watchdog(const Job& job, double limit_seconds);

  /// Says what this rank does from now on. While that is empty, it may wait without limit.
  void watch(std::string activity);

  /// Progress. Cheap enough to call between timed calls.
  void beat() {
    beats_.store(beats_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

 private:
  void patrol(const std::stop_token& stop);

  std::string whom_;
  double limit_seconds_;
  double turn_seconds_;
  std::atomic<std::uint64_t> beats_ = 0;
  std::mutex mutex_;
  std::condition_variable_any sleep_;
  std::string activity_;
  std::jthread thread_;
};

}  // namespace nbodymark
