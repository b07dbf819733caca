#include "nbodymark/power/meter.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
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
  if (gained < 0) fault_ = "the sensor's counter went backwards";
  joules_ += gained;
}

std::string PowerTrace::skip_reason(double region_seconds) const {
  if (!fault_.empty()) return fault_;
  if (seconds_ < sensor_->shortest_seconds)
    return fmt::format("the sensor needs trials of over {:g} s", sensor_->shortest_seconds);
  constexpr double kWidestWindow = 1.05;  // idle time would lower the mean
  if (seconds_ > kWidestWindow * region_seconds)
    return "the trial is too short for the sensor's update interval; raise --seconds";
  return joules_ > 0 && sensor_seconds_ > 0 ? "" : "the sensor's reading did not change";
}

Meter::Meter(const Survey& survey, std::vector<std::filesystem::path> clock_files,
             const std::function<void()>& meet)
    : survey_(survey), clock_files_(std::move(clock_files)) {
  for (int domain = 0; domain < kDomains; ++domain) {
    for (const Sensor& sensor : survey[domain].sensors) traces_[domain].emplace_back(sensor);
    for (PowerTrace& trace : traces_[domain]) {
      quickest_first_.push_back(&trace);
      locks_.try_emplace(&trace);
    }
  }
  // A sensor that is updated seldom is behind firmware or a driver, and is slow to read too.
  const auto slowness = [](const PowerTrace* trace) { return trace->sensor().shortest_seconds; };
  std::ranges::sort(quickest_first_, {}, slowness);
  constexpr double kSlowSeconds = 1;
  auto next = quickest_first_.rbegin();
  for (; next != quickest_first_.rend() && slowness(*next) >= kSlowSeconds; ++next) sample(**next);
  if (!quickest_first_.empty() || !clock_files_.empty())
    thread_ = std::jthread([this](const std::stop_token& stop) { sample_until(stop); });
  meet();
  for (; next != quickest_first_.rend(); ++next) sample(**next);
}

HostPower Meter::stop() {
  stopped_ = true;
  const double region_seconds = stopwatch_.seconds() - start_seconds_;
  for (PowerTrace* trace : quickest_first_) sample(*trace);
  thread_ = {};
  HostPower power;
  if (khz_weights_ > 0) power.cpu_ghz = khz_sum_ / khz_weights_ / 1e6;
  for (int domain = 0; domain < kDomains; ++domain) {
    double watts = 0;
    for (const PowerTrace& trace : traces_[domain]) {
      if (const std::string skip_reason = trace.skip_reason(region_seconds); !skip_reason.empty())
        power.skip_reasons[domain] = survey_[domain].name + ": " + skip_reason;
      watts += trace.mean_watts();
    }
    if (!traces_[domain].empty() && power.skip_reasons[domain].empty()) power.watts[domain] = watts;
  }
  return power;
}

void Meter::sample(PowerTrace& trace) {
  const std::scoped_lock lock(locks_.at(&trace));
  const auto reading = trace.sensor().read();
  trace.add(stopwatch_.seconds(), reading);
}

void Meter::sample_clocks(double weight) {
  for (const std::filesystem::path& file : clock_files_) {
    if (double khz = 0; std::ifstream(file) >> khz && khz > 0 && !stopped_) {
      khz_sum_ += weight * khz;
      khz_weights_ += weight;
    }
  }
}

/// Naps double up to the sensors' period, so that a short region has readings of the clocks too.
void Meter::sample_until(const std::stop_token& stop) {
  constexpr double kTickSeconds = 0.01;  // x86 gives the frequency over the kernel's last tick
  const double period_seconds = sampling_seconds(survey_);
  double sampled_seconds = stopwatch_.seconds();
  std::mutex mutex;
  std::condition_variable_any sleep;
  std::unique_lock lock(mutex);
  for (double nap_seconds = std::min(2 * kTickSeconds, period_seconds);
       !sleep.wait_for(lock, stop, std::chrono::duration<double>(nap_seconds),
                       [&] { return stop.stop_requested(); });) {
    if (stopwatch_.seconds() < start_seconds_ + kTickSeconds) continue;
    sample_clocks(std::round(1e3 * nap_seconds));
    if (stopwatch_.seconds() - sampled_seconds >= period_seconds / 2) {
      for (PowerTrace* trace : quickest_first_) {
        if (!stopped_) sample(*trace);
      }
      sampled_seconds = stopwatch_.seconds();
    }
    nap_seconds = std::min(2 * nap_seconds, period_seconds);
  }
}

std::vector<std::filesystem::path> cpu_clock_files(const std::filesystem::path& sysfs,
                                                   const std::vector<int>& cpus) {
  std::vector<std::filesystem::path> files;
  constexpr std::size_t kMostFiles = 8;  // reading them takes time from a timed thread
  const std::size_t count = std::min(cpus.size(), kMostFiles);
  for (std::size_t at = 0; at < count; ++at) {
    const int cpu = cpus[at * cpus.size() / count];
    std::filesystem::path file =
        sysfs / fmt::format("devices/system/cpu/cpu{}/cpufreq/scaling_cur_freq", cpu);
    if (std::ifstream(file)) files.push_back(std::move(file));
  }
  return files;
}

}  // namespace nbodymark
