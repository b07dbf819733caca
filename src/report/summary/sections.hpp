#pragma once

#include <map>
#include <vector>

#include "nbodymark/report/report_table.hpp"
#include "nbodymark/report/summary.hpp"

// What a summary finds beyond the medians.
namespace nbodymark {

using Curve = std::map<double, const ResultCase*>;  ///< by size

/// Each collective's cases, where it has three sizes or more.
std::vector<Curve> message_curves(const Dataset& dataset);

/// For each pair of n-body backends, each at its best, the N at which the lead changes.
ReportTable overtakes(const Dataset& dataset);

/// time = latency + bytes / bandwidth. It fits the slowest rank's time where the rows have it and
/// no metric was asked for.
ReportTable latency_fits(const Dataset& dataset);

/// Trials far from their case's median, slow copies, hosts and links, and message sizes far slower
/// than their neighbours.
ReportTable outliers(const Dataset& dataset);

}  // namespace nbodymark
