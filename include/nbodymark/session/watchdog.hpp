#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "nbodymark/comm/job.hpp"

namespace nbodymark {

/// Added to the limit for MPI's start and end, and for reading input.
inline constexpr double kStartAllowanceSeconds = 10;

/// Ends the job with exit code 1 when it has made no progress for too long. Its thread makes no MPI
/// call: ranks that are stuck leave a note in a shared folder, and the lowest names those that are
/// silent or behind.
class Watchdog {
 public:
  /// Collective. A limit of 0 disables it. The notes are written beside `output`.
  Watchdog(const Job& job, double limit_seconds, const std::filesystem::path& output);

  /// Says what these ranks, in rising order, do together from now on. Healthy work may add
  /// `allowance_seconds` to the limit.
  void watch(std::string activity, std::vector<int> ranks, double allowance_seconds = 0);
  /// The same, for the first `count` ranks.
  void watch(std::string activity, int count, double allowance_seconds = 0);
  /// Watches all ranks while they wait for each other after working in groups. A group that is
  /// stuck knows more, so it gets to report first.
  void watch_regrouping(std::string activity, double allowance_seconds);

  /// Collective over `group`, whose first `count` ranks are the watched ones and run `work`. The
  /// others sleep, and the last of them ends the job if all that work fall silent.
  void run_on_first(const Communicator& group, int count, const std::function<void()>& work);

  /// Runs `work`, which must not wait for another rank. A time-out in it is blamed on `cause`, such
  /// as "reading bodies.csv".
  void alone(std::string cause, const std::function<void()>& work);

  /// Gets the message, and the ranks that are silent or stuck on their own. It runs on the
  /// watchdog's thread, in the rank that is about to end the job, and may end it itself.
  using LastWords = std::function<void(const std::string& message, const std::vector<int>& lost)>;
  void on_timeout(LastWords last_words);

  /// Counts progress. All watched ranks must count alike. It is cheap enough for timed loops.
  void beat() {
    beats_.store(beats_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    if (pulse_is_due_.load(std::memory_order_relaxed)) pulse();
  }

 private:
  /// If this rank is the root of sleeping ranks, tells the last of them that the work goes on.
  void pulse();
  void patrol(const std::stop_token& stop);
  /// Returns only if this rank makes progress again while the notes are collected.
  void raise_alarm(std::unique_lock<std::mutex>& lock);

  const Job& job_;
  double limit_seconds_;
  std::filesystem::path folder_;          ///< of the output
  unsigned token_;                        ///< part of the notes' file names
  std::atomic<std::uint64_t> beats_ = 0;  ///< in this activity
  std::atomic<bool> pulse_is_due_ = false;
  const Communicator* sleepers_ = nullptr;  ///< the group whose root this rank is, while some sleep
  double pulsed_allowance_seconds_ = 0;

  std::mutex mutex_;  ///< guards what follows
  std::condition_variable_any sleep_;
  std::uint64_t activities_ = 0;
  std::string activity_;
  std::vector<int> ranks_;
  double allowance_seconds_ = 0;
  bool stands_guard_ = false;  ///< as the last sleeper
  std::string own_cause_;
  LastWords last_words_;
  std::jthread thread_;
};

}  // namespace nbodymark
