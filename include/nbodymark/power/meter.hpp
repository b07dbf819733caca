#pragma once

#include <array>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/power/sensor.hpp"

namespace nbodymark {

/// One sensor's readings, added up as they come.
class PowerTrace {
 public:
  explicit PowerTrace(const Sensor& sensor) : sensor_(&sensor) {}

  [[nodiscard]] const Sensor& sensor() const { return *sensor_; }

  void add(double seconds, std::optional<Reading> reading);

  /// Why there is no mean over a timed region of that length; empty if there is one.
  [[nodiscard]] std::string skip_reason(double region_seconds = HUGE_VAL) const;
  [[nodiscard]] double mean_watts() const { return joules_ / sensor_seconds_; }

 private:
  const Sensor* sensor_;
  std::optional<Reading> last_;
  double last_seconds_ = 0;
  double seconds_ = 0;
  double sensor_seconds_ = 0;
  double joules_ = 0;
  std::string fault_;
};

struct HostPower {
  std::array<std::optional<double>, kDomains> watts;
  std::array<std::string, kDomains> skip_reasons;  ///< why a sensor gave no mean
  std::optional<double> cpu_ghz;
};

/// Measures a host's power from start() to stop(). The first and last readings lie just outside
/// that region, with the quickest sensor read closest to it. In between, a thread takes samples.
class Meter {
 public:
  /// `clock_files` hold the frequencies of the busy CPUs, in kHz. `meet` is a barrier with the
  /// other hosts. It runs after the first readings of the slow sensors, and before those of the
  /// quick ones.
  Meter(const Survey& survey, std::vector<std::filesystem::path> clock_files,
        const std::function<void()>& meet);

  void start() { start_seconds_ = stopwatch_.seconds(); }
  HostPower stop();

 private:
  void sample(PowerTrace& trace);
  void sample_clocks(double weight);
  void sample_until(const std::stop_token& stop);

  const Survey& survey_;
  std::vector<std::filesystem::path> clock_files_;
  Stopwatch stopwatch_;
  std::atomic<double> start_seconds_ = HUGE_VAL;
  std::atomic<bool> stopped_ = false;
  std::array<std::vector<PowerTrace>, kDomains> traces_;
  std::vector<PowerTrace*> quickest_first_;
  std::map<const PowerTrace*, std::mutex>
      locks_;  ///< one each, so that a slow reading delays no other
  double khz_sum_ = 0;
  double khz_weights_ = 0;
  std::jthread thread_;
};

/// The frequency files of a few evenly spaced CPUs, if the kernel has them.
std::vector<std::filesystem::path> cpu_clock_files(const std::filesystem::path& sysfs,
                                                   const std::vector<int>& cpus);

}  // namespace nbodymark
