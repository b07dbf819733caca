#pragma once

#include <filesystem>
#include <string>

// What this process's cgroups allow, in version 1 or 2. `root` stands for /.
namespace nbodymark {

/// The least that any limit leaves, counting page cache as free. Infinite without a limit.
double cgroup_free_bytes(const std::filesystem::path& root = "/");

struct CpuQuota {
  double cpus;        ///< infinite without a quota
  std::string group;  ///< whose processes share it
};

/// The lowest one.
CpuQuota cpu_quota(const std::filesystem::path& root = "/");

}  // namespace nbodymark
