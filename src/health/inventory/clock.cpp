// A core's clock under load. The load is scalar, because wide vector instructions may rightly run
// below the base clock.

#include <fmt/format.h>

#include "nbodymark/core/stopwatch.hpp"
#include "src/health/inventory/readings.hpp"

namespace nbodymark::inventory {
namespace {

fs::path cpu_folder(const fs::path& sysfs, int cpu) {
  return sysfs / fmt::format("devices/system/cpu/cpu{}", cpu);
}

void spin(double seconds) {
  for (const Stopwatch elapsed; elapsed.seconds() < seconds;) {
  }
}

}  // namespace

std::optional<double> base_clock_mhz(const fs::path& sysfs, int cpu) {
  const fs::path folder = cpu_folder(sysfs, cpu);
  // Linux measures the clock at timer ticks, which nohz_full turns off.
  if (read_number(sysfs / "devices/system/cpu/nohz_full") ||
      !(read_number(folder / "cpufreq/scaling_cur_freq") > 0.0))
    return std::nullopt;
  if (const auto khz = read_number(folder / "cpufreq/base_frequency"); khz > 0.0) return *khz / 1e3;
  const auto mhz = read_number(folder / "acpi_cppc/nominal_freq");
  return mhz > 0.0 ? mhz : std::nullopt;
}

std::optional<double> loaded_clock_mhz(const fs::path& sysfs, int cpu) {
  const fs::path file = cpu_folder(sysfs, cpu) / "cpufreq/scaling_cur_freq";
  spin(0.2);          // for the governor to react
  read_number(file);  // older kernels give the mean since the last reading
  spin(0.05);
  const auto khz = read_number(file);
  spin(0.05);  // while the other cores read theirs
  return khz ? std::optional(*khz / 1e3) : std::nullopt;
}

}  // namespace nbodymark::inventory
