#pragma once

#include "nbodymark/analysis/report_table.hpp"

// What a summary finds by looking along the sizes.
namespace nbodymark {

/// For each pair of n-body backends, each at its best, the N at which the lead changes.
ReportTable overtakes(const Dataset& dataset);

/// time = latency + bytes / bandwidth. It fits the slowest rank's time, which is that extra column,
/// where the rows have it and no metric was asked for.
ReportTable latency_fits(const Dataset& dataset, std::size_t slowest_time_extra);

/// Trials far from their case's median, and message sizes far slower than their neighbours.
ReportTable outliers(const Dataset& dataset);

}  // namespace nbodymark
