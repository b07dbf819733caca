#include "nbodymark/core/machine.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "nbodymark/core/cgroup.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {

namespace fs = std::filesystem;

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
  const auto free_kib = keyed_value(root / "proc/meminfo", "MemAvailable");
  return std::min(free_kib ? 1024 * std::strtod(free_kib->c_str(), nullptr) : HUGE_VAL,
                  cgroup_free_bytes(root));
}

}  // namespace nbodymark
