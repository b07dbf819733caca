#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace nbodymark {

struct ProfileOptions {
  std::filesystem::path output = "profile.csv";
  std::filesystem::path sysfs = "/sys";
  std::string label;
  std::vector<std::string> parameter_names;
  std::vector<std::string> parameter_values;
  std::vector<std::string> application;   ///< and its arguments
  std::vector<std::string> command_line;  ///< all of ours, for the run record
};

/// Runs one rank of the application, and returns its exit code. Rank 0 writes the profile.
int profile_application(const ProfileOptions& options);

}  // namespace nbodymark
