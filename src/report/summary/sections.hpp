#pragma once

#include <map>
#include <optional>
#include <vector>

#include "nbodymark/report/report_table.hpp"
#include "nbodymark/report/summary.hpp"
#include "nbodymark/stats/median.hpp"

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

/// The base of each n-body case that has peers on its kind of device: the one with the fewest
/// workers among those with the same N or, failing that, with as many pairs for each worker.
std::map<const ResultCase*, const ResultCase*> scaling_bases(const Dataset& dataset);

inline constexpr std::size_t kSpeedupCell = 1;
inline constexpr std::size_t kEfficiencyCell = 5;

/// The cells from `workers` to `weak_base_N`.
std::vector<ReportCell> scaling_cells(const Dataset& dataset, const ResultCase& item,
                                      const ResultCase& base,
                                      const std::optional<Interval>& interval);

}  // namespace nbodymark
