#include "nbodymark/core/machine.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

double number_or_unlimited(const std::optional<std::string>& text) {
  const double value = text ? std::strtod(text->c_str(), nullptr) : 0;  // "max" reads as 0
  return value > 0 ? value : std::numeric_limits<double>::infinity();
}

// A limit may stand on any ancestor: Slurm puts it on the job and the step, not on the task.
double lowest_limit_bytes(fs::path folder, const fs::path& group, const char* file) {
  double lowest = number_or_unlimited(first_line(folder / file));
  for (const fs::path& part : group.relative_path()) {
    folder /= part;
    lowest = std::min(lowest, number_or_unlimited(first_line(folder / file)));
  }
  return lowest;
}

}  // namespace

std::optional<std::string> first_line(const fs::path& file) {
  std::ifstream stream(file);
  std::string line;
  if (!std::getline(stream, line)) return std::nullopt;
  return line;
}

std::optional<std::string> keyed_value(const fs::path& file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    const std::string_view text = line;
    const auto colon = text.find(':');
    if (colon != std::string_view::npos && trim(text.substr(0, colon)) == key) {
      return std::string(trim(text.substr(colon + 1)));
    }
  }
  return std::nullopt;
}

std::string cpu_model() {
  if (const auto model = keyed_value("/proc/cpuinfo", "model name")) return *model;
  utsname system{};
  uname(&system);
  const auto part = keyed_value("/proc/cpuinfo", "CPU part");  // Arm gives no name
  return std::string(system.machine) + (part ? " part " + *part : "");
}

double available_memory_bytes(const fs::path& root) {
  double bytes = 1024 * number_or_unlimited(keyed_value(root / "proc/meminfo", "MemAvailable"));
  const fs::path mount = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');
    if (fields.size() != 3) continue;
    if (fields[1].empty()) {
      bytes = std::min(bytes, lowest_limit_bytes(mount, fields[2], "memory.max"));
    } else if (fields[1] == "memory") {
      bytes =
          std::min(bytes, lowest_limit_bytes(mount / "memory", fields[2], "memory.limit_in_bytes"));
    }
  }
  return bytes;
}

}  // namespace nbodymark
