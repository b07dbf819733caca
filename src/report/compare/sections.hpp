#pragma once

#include "nbodymark/report/report_table.hpp"
#include "src/report/compare/judged_pairs.hpp"

// What a comparison says beyond each case's verdict.
namespace nbodymark {

/// Who wins, at which sizes and by how much, and what is left open.
Cells conclusion(const JudgedPairs& judged, const ReportTable& differing);

/// The cases that are shown to be that much slower. Warns of those that only look it.
std::size_t count_regressions(const JudgedPairs& judged, double limit_percent);

/// What differs between the sides, in their run records and their rows.
ReportTable differences(const JudgedPairs& judged);

/// For each new side: a row for each backend and precision, or operation and placement; and one
/// for all.
ReportTable means(const JudgedPairs& judged);

}  // namespace nbodymark
