#pragma once

#include "nbodymark/results/profile.hpp"
#include "src/tune/libraries/library.hpp"

// What --tune tells its user of the file that it wrote.
namespace nbodymark {

struct ChosenRule {
  TuningRule rule;
  std::vector<double> gains;  ///< by size, from rounds that played no part in the choice
};

double geometric_mean(const std::vector<double>& values);

/// "Bcast on 4 ranks from 1024 to 4096 bytes by binomial".
std::string describe_rule(const TuningRule& rule);

/// The first line, which leads to the export line if there are any rules.
std::string file_summary(const std::filesystem::path& file, std::size_t chosen, std::size_t kept);

/// What the rules would save of the run's time.
std::string application_gain(const ProfiledRun& run, std::span<const ChosenRule> chosen);

/// One line for a POSIX shell.
std::string export_line(const Settings& settings);

/// Empty if there are no rules.
std::string gain_table(std::span<const ChosenRule> chosen);

}  // namespace nbodymark
