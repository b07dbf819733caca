#pragma once

#include "nbodymark/analysis/report_table.hpp"

namespace nbodymark {

/// Trials far from their case's median, slow copies, and message sizes far slower than their
/// neighbours.
ReportTable outliers(const Dataset& dataset);

}  // namespace nbodymark
