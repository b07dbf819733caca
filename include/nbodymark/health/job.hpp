#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/health/termination.hpp"
#include "nbodymark/nbody/driver.hpp"

namespace nbodymark {

struct HealthOptions {
  std::vector<std::string> checks;  ///< empty means all that can run
  double soak_seconds = 0;
  bool all_pairs = false;
  std::optional<std::string> limits_file;
  std::optional<std::string> new_limits_file;
  std::optional<std::string> topology_file;
  std::filesystem::path sysfs = "/sys";
  std::filesystem::path folder = "health";
  SessionOptions session{.timeout_seconds = 60};
};

/// "compute, memory, …".
std::string list_checks();

/// Checks the names, and points the session at the folder. Throws usage errors.
void settle(HealthOptions& options);

/// Collective. Runs the checks, measures suspects again, and prints the verdict.
void run_health(Session& session, const HealthOptions& options, MakeBackends make_backends,
                Termination& termination);

}  // namespace nbodymark
