#include "nbodymark/power/meter.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <utility>

#include "nbodymark/core/error.hpp"

namespace nbodymark {
namespace {

/// Often enough that no counter wraps twice between samples, and that a mean has several.
double sampling_seconds(const Survey& survey) {
  constexpr double kMostWatts = 4000;
  double seconds = 1;
  for (const Source& source : survey) {
    for (const Sensor& sensor : source.sensors) {
      if (sensor.wrap_joules > 0) seconds = std::min(seconds, sensor.wrap_joules / kMostWatts);
      if (!sensor.counts_energy) seconds = std::min(seconds, sensor.shortest_seconds / 5);
    }
  }
  return std::max(seconds, 0.01);
}

}  // namespace

void PowerTrace::add(double seconds, std::optional<Reading> reading) {
  if (!reading) {
    fault_ = "a reading failed";
    return;
  }
  const std::optional<Reading> last = std::exchange(last_, reading);
  const double elapsed = seconds - std::exchange(last_seconds_, seconds);
  if (!last) return;
  seconds_ += elapsed;
  sensor_seconds_ += last->stamp_seconds && reading->stamp_seconds
                         ? *reading->stamp_seconds - *last->stamp_seconds
                         : elapsed;
  if (!sensor_->counts_energy) {
    joules_ += reading->value * elapsed;  // a reading is the mean over the time before it
    return;
  }
  double gained = reading->value - last->value;
  if (gained < 0) gained += sensor_->wrap_joules;
  if (gained < 0) fault_ = "its counter went back";
  joules_ += gained;
}

std::string PowerTrace::obstacle() const {
  if (!fault_.empty()) return fault_;
  if (seconds_ < sensor_->shortest_seconds)
    return fmt::format("it needs trials of over {:g} s", sensor_->shortest_seconds);
  return joules_ > 0 && sensor_seconds_ > 0 ? "" : "it did not move";
}

Meter::Meter(const Survey& survey, std::vector<std::filesystem::path> clock_files)
    : survey_(survey), clock_files_(std::move(clock_files)) {
  bool idle = clock_files_.empty();
  for (int domain = 0; domain < kDomains; ++domain) {
    for (const Sensor& sensor : survey[domain].sensors) traces_[domain].emplace_back(sensor);
    idle = idle && traces_[domain].empty();
  }
  if (idle) return;
  sample_sensors();
  thread_ = std::jthread([this](const std::stop_token& stop) {
    const std::chrono::duration<double> period(sampling_seconds(survey_));
    std::mutex mutex;
    std::condition_variable_any sleep;
    std::unique_lock lock(mutex);
    while (!sleep.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) {
      sample_sensors();
      sample_clocks();
    }
  });
}

HostPower Meter::stop() {
  thread_ = {};
  sample_sensors();
  sample_clocks();
  HostPower power;
  if (clock_samples_ > 0) power.cpu_ghz = khz_sum_ / clock_samples_ / 1e6;
  for (int domain = 0; domain < kDomains; ++domain) {
    double watts = 0;
    for (const PowerTrace& trace : traces_[domain]) {
      if (!trace.obstacle().empty())
        power.obstacles[domain] = survey_[domain].name + ": " + trace.obstacle();
      watts += trace.mean_watts();
    }
    if (!traces_[domain].empty() && power.obstacles[domain].empty()) power.watts[domain] = watts;
  }
  return power;
}

void Meter::sample_sensors() {
  for (int domain = 0; domain < kDomains; ++domain) {
    for (std::size_t at = 0; at < traces_[domain].size(); ++at) {
      const auto reading = survey_[domain].sensors[at].read();
      traces_[domain][at].add(stopwatch_.seconds(), reading);
    }
  }
}

void Meter::sample_clocks() {
  for (const std::filesystem::path& file : clock_files_) {
    if (double khz = 0; std::ifstream(file) >> khz && khz > 0) {
      khz_sum_ += khz;
      ++clock_samples_;
    }
  }
}

std::vector<std::filesystem::path> cpu_clock_files(const std::filesystem::path& sysfs,
                                                   const std::vector<int>& cpus) {
  std::vector<std::filesystem::path> files;
  for (const int cpu : cpus) {
    std::filesystem::path file =
        sysfs / fmt::format("devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq", cpu);
    if (std::ifstream(file)) files.push_back(std::move(file));
  }
  return files;
}

}  // namespace nbodymark
