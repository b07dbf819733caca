#pragma once

#include "nbodymark/report/report_table.hpp"
#include "src/report/compare/judged_pairs.hpp"

// What a comparison says beyond each case's verdict.
namespace nbodymark {

/// Who wins, at which sizes and by how much, and what is left open.
Cells conclusion(const JudgedPairs& judged, const ReportTable& differing);

struct Regressions {
  std::size_t shown = 0;
  std::vector<std::size_t> suspects;  ///< the pairs that only look it, in order
};

/// The cases that are that much slower. Warns of the suspects.
Regressions find_regressions(const JudgedPairs& judged, double limit_percent);

/// A sentence for each new side that has suspects.
Cells suspicions(const JudgedPairs& judged, const std::vector<std::size_t>& suspects);

/// What differs between the sides, in their run records and their rows.
ReportTable differences(const JudgedPairs& judged);

/// For each new side: a row for each backend and precision, or operation and placement; and one
/// for all.
ReportTable means(const JudgedPairs& judged);

}  // namespace nbodymark
