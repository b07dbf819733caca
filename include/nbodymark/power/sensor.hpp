#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nbodymark {

/// In the order of the CSV's columns.
enum Domain { kSystem, kCpu, kMemory, kGpu, kDomains };

inline constexpr std::array<std::string_view, kDomains> kPowerColumns{"power_sys", "power_cpu",
                                                                      "power_mem", "power_gpu"};

struct Reading {
  double value;                         ///< joules from a counter, and otherwise watts
  std::optional<double> stamp_seconds;  ///< on the sensor's own clock, if it has one
};

struct Sensor {
  std::function<std::optional<Reading>()> read;
  bool counts_energy = true;
  double wrap_joules = 0;   ///< 0 if it never wraps
  double shortest_seconds;  ///< a shorter window holds too few of its updates
  std::string gpu_uuid;     ///< for NVML, where processes may see different GPUs
};

/// What one interface offers for one domain of a host. Its sensors add up.
struct Source {
  std::string name;
  std::vector<Sensor> sensors;
  std::string skip_reason;  ///< why it cannot be used; then it has no sensors
};

/// For each domain, the first source that works. If none does, an empty one says why each failed.
using Survey = std::array<Source, kDomains>;

/// The GPUs that this process may read.
Source nvml_source();

/// `sysfs` stands for /sys.
Survey survey_sensors(const std::filesystem::path& sysfs);

}  // namespace nbodymark
