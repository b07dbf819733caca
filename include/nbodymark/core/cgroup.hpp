#pragma once

#include <filesystem>
#include <string>

// What this process's cgroups allow, in version 1 or 2. `root` stands for /.
namespace nbodymark {

/// The free memory under the tightest limit, counting page cache as free. Infinite without a limit.
double cgroup_free_bytes(const std::filesystem::path& root = "/");

struct CpuQuota {
  double cpus;        ///< infinite without a quota
  std::string group;  ///< the cgroup whose processes share the quota
};

/// The lowest quota among this process's cgroups.
CpuQuota cpu_quota(const std::filesystem::path& root = "/");

}  // namespace nbodymark
