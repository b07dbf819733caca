#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/report/health.hpp"
#include "nbodymark/report/report_table.hpp"

namespace nbodymark {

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
std::vector<ExtraColumn> summary_columns(const Rules& requirements);

/// The requirements hold of each case's median. `shown` picks cases by speedup or efficiency.
Report summarise(const Dataset& dataset, const Rules& requirements, const Filter& shown = {});

/// The last two tables of a summary. `changes`: where a case's level moved. `history`: each launch
/// of the cases that have five or more, in the order of time.
std::array<ReportTable, 2> over_time(const Dataset& dataset);

/// The key columns that tell hosts apart, if there are too many hosts to give each its own lines.
Cells columns_to_merge(const std::optional<Health>& health);

}  // namespace nbodymark
