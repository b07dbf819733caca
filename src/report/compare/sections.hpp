#pragma once

#include "src/report/compare/judged_pairs.hpp"

namespace nbodymark {

/// Without a verdict.
Document comparison_document(const JudgedPairs& judged, const Output& output, Messages& messages);

/// Who wins, at which sizes and by how much, and what is left open.
Cells conclusion(const JudgedPairs& judged, bool sides_differ);

/// A sentence for each new side that has pairs that only look slower.
Cells suspicions(const JudgedPairs& judged, const Places& suspects);

/// What differs between the sides, in their run records and their rows.
Section differences(const JudgedPairs& judged);

/// For each new side: a row for each backend and precision, or operation and placement; and one
/// for all.
Section means(const JudgedPairs& judged);

/// The columns `base` and `new`, and then `others`.
std::vector<Heading> after_sides(std::vector<Heading> others);

}  // namespace nbodymark
