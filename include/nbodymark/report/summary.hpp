#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/report/report_table.hpp"

namespace nbodymark {

/// "busbw_gbs>=100", on each case's median.
struct Requirement {
  /// Throws a usage error.
  explicit Requirement(std::string_view written);
  [[nodiscard]] bool is_met_by(double value) const;

  std::string text;
  std::string column;
  std::string relation;
  double bound = 0;
};

/// The extra columns of a summary, which those of the requirements follow.
enum Extra {
  kSlowestTime,
  kMedianCall,
  kMeanTime,
  kBusBandwidth,
  kPerJoule,
  kSystemPower,
  kOverlap,
  kFirstRequired
};

/// What the dataset must hold beside the metric.
std::vector<std::string> summary_columns(const std::vector<Requirement>& requirements);

Report summarise(const Dataset& dataset, const std::vector<Requirement>& requirements);

}  // namespace nbodymark
