#pragma once

#include "src/sweep/tuning/libraries/library.hpp"

// What --tune tells its user of the file that it wrote.
namespace nbodymark {

struct ChosenRule {
  Rule rule;
  std::vector<double> gains;  ///< at each of its sizes, from timings that chose nothing
};

/// One line for a POSIX shell.
std::string export_line(const Settings& settings);

/// Empty if there are no rules.
std::string gain_table(std::span<const ChosenRule> chosen);

}  // namespace nbodymark
