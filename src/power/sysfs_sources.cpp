// File names, units and modes follow Linux's powercap and acpi_power_meter drivers, and HPE's guide
// to pm_counters.

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/machine.hpp"
#include "src/power/sources.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

std::optional<double> number_in(const fs::path& file) {
  double value = 0;
  return std::ifstream(file) >> value ? std::optional(value) : std::nullopt;
}

std::set<fs::path> entries_of(const fs::path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator(folder, ignored), fs::directory_iterator()};
}

/// Adds a sensor that reads `file`. One that cannot be read spoils the whole sum.
void add_sensor(Source& source, const fs::path& file, Sensor sensor) {
  if (!std::ifstream(file)) {
    source.skip_reason = fmt::format("cannot read {}: {}", file.string(), errno_text());
  } else if (!sensor.read()) {
    source.skip_reason = fmt::format("{} holds no number", file.string());
  }
  source.sensors.push_back(std::move(sensor));
}

Source finished(Source source) {
  if (source.sensors.empty()) source.skip_reason = "not present";
  if (!source.skip_reason.empty()) source.sensors.clear();
  return source;
}

auto reader_of_millionths(const fs::path& file) {
  return [file] {
    const auto value = number_in(file);
    return value ? std::optional(Reading{*value / 1e6}) : std::nullopt;
  };
}

/// Whether both files show one counter: then a reading of one lies between two of the other.
bool mirrors(const fs::path& file, const fs::path& other) {
  const auto before = number_in(other);
  const auto between = number_in(file);
  return before > 0 && before <= between && between <= number_in(other);
}

/// "123 J", or "123 J 456 us".
std::optional<Reading> read_cray_counter(const fs::path& file) {
  std::ifstream stream(file);
  double joules = 0;
  double microseconds = 0;
  std::string unit;
  if (!(stream >> joules >> unit) || unit != "J") return std::nullopt;
  return Reading{joules, stream >> microseconds ? std::optional(microseconds / 1e6) : std::nullopt};
}

}  // namespace

Source rapl_source(const fs::path& sysfs, std::string_view zone_name) {
  Source source{fmt::format("RAPL {}", zone_name)};
  std::map<std::string, fs::path> first_of_package;
  // The flat view alone. The nested one repeats it, and intel-rapl-mmio repeats the packages.
  for (const fs::path& zone : entries_of(sysfs / "class/powercap")) {
    const std::string name = first_line(zone / "name").value_or("");
    if (!zone.filename().string().starts_with("intel-rapl:") || !name.starts_with(zone_name))
      continue;
    // Intel's dies have a counter each. AMD's share their package's, which Linux before 6.12 lists
    // for every die.
    if (const auto die = name.find("-die-"); die != std::string::npos) {
      const auto [first, is_first] = first_of_package.try_emplace(name.substr(0, die), zone);
      if (!is_first && mirrors(zone / "energy_uj", first->second / "energy_uj")) continue;
    }
    // It is updated about once a millisecond.
    add_sensor(source, zone / "energy_uj",
               {.read = reader_of_millionths(zone / "energy_uj"),
                .wrap_joules = number_in(zone / "max_energy_range_uj").value_or(0) / 1e6,
                .shortest_seconds = 0.05});
  }
  return finished(source);
}

Source cray_source(const fs::path& sysfs, std::string_view counter) {
  const fs::path folder = sysfs / "cray/pm_counters";
  const auto numbered = [&](const std::string& digit) {
    std::string name(counter);
    return folder /
           (name.find('#') == std::string::npos ? name : name.replace(name.find('#'), 1, digit));
  };
  std::set<fs::path> files{numbered("")};
  for (int digit = 0; digit < 10 && !entries_of(folder).contains(numbered("")); ++digit)
    files.insert(numbered(std::to_string(digit)));

  Source source{"Cray pm_counters"};
  for (const fs::path& file : entries_of(folder)) {
    if (!files.contains(file)) continue;
    const auto read = [file, startup = folder / "startup", first = first_line(folder / "startup")] {
      return first_line(startup) == first ? read_cray_counter(file)
                                          : std::nullopt;  // else it was reset
    };
    // It is updated ten times a second, which matters less if it says when.
    const bool stamped = read_cray_counter(file).value_or(Reading{}).stamp_seconds.has_value();
    add_sensor(source, file, {.read = read, .shortest_seconds = stamped ? 1.0 : 10.0});
  }
  return finished(source);
}

Source acpi_source(const fs::path& sysfs) {
  Source source{"ACPI power meter"};
  for (const fs::path& monitor : entries_of(sysfs / "class/hwmon")) {
    // Older kernels keep the files on the device.
    for (const fs::path& folder : {monitor, monitor / "device"}) {
      const fs::path file = folder / "power1_average";
      if (first_line(folder / "name").value_or(first_line(monitor / "name").value_or("")) !=
              "power_meter" ||
          !entries_of(folder).contains(file))
        continue;
      // Each reading is the mean over the interval before it.
      const double interval_seconds =
          number_in(folder / "power1_average_interval").value_or(1000) / 1e3;
      add_sensor(source, file,
                 {.read = reader_of_millionths(file),
                  .counts_energy = false,
                  .shortest_seconds = 5 * std::max(interval_seconds, 0.1)});
      break;
    }
  }
  if (source.sensors.size() > 1)
    source.skip_reason = "there are several meters, and they may overlap";
  return finished(source);
}

}  // namespace nbodymark
