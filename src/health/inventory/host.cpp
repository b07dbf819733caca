// Processors, memory, firmware and the kernel's settings.

#include <sys/utsname.h>

#include <cmath>
#include <cstdlib>

#include "nbodymark/core/machine.hpp"
#include "nbodymark/core/text.hpp"
#include "src/health/inventory/readings.hpp"

namespace nbodymark::inventory {
namespace {

std::optional<std::string> on_or_off(std::optional<double> flag, double on = 1) {
  if (!flag) return std::nullopt;
  return *flag == on ? "on" : "off";
}

void read_processors(const fs::path& folder, Snapshot& snapshot) {
  snapshot.set("", kProcessor, cpu_model());
  // Older kernels let only root read the file.
  const auto microcode = first_line(folder / "cpu0/microcode/version");
  snapshot.set("", "microcode", microcode ? microcode : keyed_value("/proc/cpuinfo", "microcode"));
  snapshot.set("", "SMT", on_or_off(read_number(folder / "smt/active")));
  const auto boost = on_or_off(read_number(folder / "intel_pstate/no_turbo"), 0);
  snapshot.set("", "boost", boost ? boost : on_or_off(read_number(folder / "cpufreq/boost")));

  std::set<std::string> cores;
  std::set<std::string> sockets;
  std::set<std::string> governors;
  std::vector<fs::path> throttle_counts;
  for (const fs::path& cpu : list_folder(folder, "cpu")) {
    if (read_number(cpu / "online") == 0.0) continue;
    if (const auto governor = first_line(cpu / "cpufreq/scaling_governor"))
      governors.insert(*governor);
    // Each CPU repeats the counts of its core and its socket.
    if (cores.insert(first_line(cpu / "topology/thread_siblings_list").value_or(cpu)).second)
      throttle_counts.push_back(cpu / "thermal_throttle/core_throttle_count");
    if (sockets.insert(first_line(cpu / "topology/physical_package_id").value_or("")).second)
      throttle_counts.push_back(cpu / "thermal_throttle/package_throttle_count");
  }
  if (!cores.empty()) snapshot.set("", kCores, static_cast<double>(cores.size()));
  snapshot.set("", "governor", join({governors.begin(), governors.end()}, " and "));
  snapshot.count("", kThermalEvents, read_sum(throttle_counts));
}

void read_memory(const fs::path& sysfs, Snapshot& snapshot) {
  const auto set_size = [&](const std::string& part, double kib) {
    if (kib > 0) snapshot.set(part, kMemorySize, std::round(kib / 0x1p20 * 10) / 10, "GiB");
  };
  double total_kib = 0;
  for (const fs::path& node : list_folder(sysfs / "devices/system/node", "node")) {
    const std::string number = node.filename().string().substr(4);
    const auto size = keyed_value(node / "meminfo", "Node " + number + " MemTotal");
    const double kib = std::strtod(size.value_or("").c_str(), nullptr);
    set_size("numa " + number, kib);
    total_kib += kib;
  }
  if (total_kib == 0)  // a kernel without NUMA
    total_kib = std::strtod(keyed_value("/proc/meminfo", "MemTotal").value_or("").c_str(), nullptr);
  set_size("", total_kib);

  // The file reads "always [madvise] never".
  const std::string modes =
      first_line(sysfs / "kernel/mm/transparent_hugepage/enabled").value_or("");
  if (const auto open = modes.find('['); open != std::string::npos)
    snapshot.set("", "transparent huge pages", modes.substr(open + 1, modes.find(']') - open - 1));

  std::vector<fs::path> corrected;
  std::vector<fs::path> uncorrected;
  for (const fs::path& controller : list_folder(sysfs / "devices/system/edac/mc", "mc")) {
    corrected.push_back(controller / "ce_count");
    uncorrected.push_back(controller / "ue_count");
  }
  snapshot.count("", kCorrectedErrors, read_sum(corrected));
  snapshot.count("", kUncorrectedErrors, read_sum(uncorrected));
}

/// NVIDIA's, AMD's and Intel's display controllers and accelerators, with or without a driver.
double count_gpus(const fs::path& sysfs) {
  double gpus = 0;
  for (const fs::path& device : list_folder(sysfs / "bus/pci/devices")) {
    const std::string type = first_line(device / "class").value_or("");
    if ((type.starts_with("0x03") || type.starts_with("0x12")) &&
        is_among(first_line(device / "vendor").value_or("none"), "0x10de 0x1002 0x8086") &&
        !first_line(device / "physfn/vendor"))
      ++gpus;
  }
  return gpus;
}

}  // namespace

void read_host(const fs::path& sysfs, Snapshot& snapshot) {
  read_processors(sysfs / "devices/system/cpu", snapshot);
  read_memory(sysfs, snapshot);
  snapshot.set("", kGpuCount, count_gpus(sysfs));
  snapshot.set("", kSystemModel, first_line(sysfs / "class/dmi/id/product_name"));
  snapshot.set("", "BIOS", first_line(sysfs / "class/dmi/id/bios_version"));
  if (utsname system{}; uname(&system) == 0) snapshot.set("", "kernel", system.release);
}

}  // namespace nbodymark::inventory
