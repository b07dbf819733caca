#pragma once

#include <array>
#include <condition_variable>
#include <filesystem>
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

  void add(double seconds, std::optional<Reading> reading);

  /// Why there is no mean; empty if there is one.
  [[nodiscard]] std::string obstacle() const;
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
  std::array<std::string, kDomains> obstacles;  ///< where a sensor is there, but gave no mean
  std::optional<double> cpu_ghz;
};

/// Measures a host from its construction to stop(). In between, a thread wakes about once a second.
class Meter {
 public:
  /// `clock_files` hold the frequencies, in kHz, of the CPUs that are at work.
  Meter(const Survey& survey, std::vector<std::filesystem::path> clock_files);

  HostPower stop();

 private:
  void sample_sensors();
  void sample_clocks();

  const Survey& survey_;
  std::vector<std::filesystem::path> clock_files_;
  Stopwatch stopwatch_;
  std::array<std::vector<PowerTrace>, kDomains> traces_;
  double khz_sum_ = 0;
  int clock_samples_ = 0;
  std::jthread thread_;
};

/// For those of the CPUs whose frequency the kernel exposes.
std::vector<std::filesystem::path> cpu_clock_files(const std::filesystem::path& sysfs,
                                                   const std::vector<int>& cpus);

}  // namespace nbodymark
