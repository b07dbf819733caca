#include "nbodymark/core/cgroup.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <optional>
#include <vector>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

namespace fs = std::filesystem;

/// The process's groups and all their ancestors: Slurm limits the job and the step, not the task.
std::vector<fs::path> groups_of(const fs::path& root, std::string_view controller) {
  std::vector<fs::path> groups;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    fs::path folder = root / "sys/fs/cgroup";
    if (!controllers.empty()) {  // version 1
      if (std::ranges::count(split(controllers, ','), controller) == 0) continue;
      folder /= controller;
    }
    groups.push_back(folder);
    for (const fs::path& part : fs::path(path).relative_path()) groups.push_back(folder /= part);
  }
  return groups;
}

/// Nothing for "max" and -1, which mean no limit.
std::optional<double> number_in(const fs::path& file, int position = 0) {
  std::ifstream stream(file);
  double value = 0;
  for (int at = 0; at <= position; ++at) stream >> value;
  return stream && value >= 0 ? std::optional(value) : std::nullopt;
}

/// The kernel drops these pages before it kills. Shared memory is on other lists, and stays.
double page_cache_bytes(const fs::path& group, const std::string& prefix) {
  std::ifstream lines(group / "memory.stat");
  double bytes = 0;
  std::string key;
  for (double value = 0; lines >> key >> value;) {
    if (key == prefix + "active_file" || key == prefix + "inactive_file") bytes += value;
  }
  return bytes;
}

double free_bytes(const fs::path& group, const char* limit_file, const char* usage_file,
                  const std::string& stat_prefix) {
  const auto limit = number_in(group / limit_file);
  if (!limit) return HUGE_VAL;
  const double used =
      number_in(group / usage_file).value_or(0) - page_cache_bytes(group, stat_prefix);
  return std::clamp(*limit - used, 0.0, *limit);
}

double quota_cpus(std::optional<double> quota_us, std::optional<double> period_us) {
  return quota_us && period_us ? *quota_us / *period_us : HUGE_VAL;
}

}  // namespace

double cgroup_free_bytes(const fs::path& root) {
  double bytes = HUGE_VAL;
  for (const fs::path& group : groups_of(root, "memory")) {
    bytes =
        std::min({bytes, free_bytes(group, "memory.max", "memory.current", ""),
                  free_bytes(group, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_")});
  }
  return bytes;
}

CpuQuota cpu_quota(const fs::path& root) {
  CpuQuota lowest{HUGE_VAL};
  for (const fs::path& group : groups_of(root, "cpu")) {
    const double cpus = std::min(
        quota_cpus(number_in(group / "cpu.max"), number_in(group / "cpu.max", 1)),
        quota_cpus(number_in(group / "cpu.cfs_quota_us"), number_in(group / "cpu.cfs_period_us")));
    if (cpus < lowest.cpus) lowest = {cpus, group.string()};
  }
  return lowest;
}

}  // namespace nbodymark
