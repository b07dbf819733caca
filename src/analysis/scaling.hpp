#pragma once

#include <map>
#include <optional>
#include <vector>

#include "nbodymark/analysis/report_table.hpp"
#include "nbodymark/stats/interval.hpp"

namespace nbodymark {

/// The base of each n-body case that has peers on its kind of device: the one with the fewest
/// workers among those with the same N or, failing that, with as many pairs for each worker.
std::map<const ResultCase*, const ResultCase*> scaling_bases(const Dataset& dataset);

/// The cells from `workers` to `weak_base_N`.
std::vector<ReportCell> scaling_cells(const Dataset& dataset, const ResultCase& item,
                                      const ResultCase& base,
                                      const std::optional<Interval>& interval);

}  // namespace nbodymark
