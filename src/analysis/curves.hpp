#pragma once

#include <map>
#include <vector>

#include "nbodymark/analysis/report_table.hpp"

// What a summary finds by looking along the sizes.
namespace nbodymark {

using Curve = std::map<double, const ResultCase*>;  ///< by size

/// Each collective's cases, where it has three sizes or more.
std::vector<Curve> message_curves(const Dataset& dataset);

/// For each pair of n-body backends, each at its best, the N at which the lead changes.
ReportTable overtakes(const Dataset& dataset);

/// time = latency + bytes / bandwidth. It fits the slowest rank's time, which is that extra column,
/// where the rows have it and no metric was asked for.
ReportTable latency_fits(const Dataset& dataset, std::size_t slowest_time_extra);

}  // namespace nbodymark
