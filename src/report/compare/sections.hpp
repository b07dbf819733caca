#pragma once

#include "src/report/compare/gate.hpp"

namespace nbodymark {

/// Without a verdict.
Document comparison_document(const JudgedPairs& judged, const Output& output, Messages& messages,
                             const Gate* gate = nullptr);

std::string nothing_compared(const Cells& sides);

/// Who wins, at which sizes and by how much, and what is left open.
Cells conclusion(const JudgedPairs& judged, bool sides_differ);

/// What differs between the sides, in their run records and their rows.
Section differences(const JudgedPairs& judged);

/// For each new side: a row for each backend and precision, or operation and placement; and one
/// for all.
Section means(const JudgedPairs& judged);

/// The columns `base` and `new`, and then `others`.
std::vector<Heading> after_sides(std::vector<Heading> others);

}  // namespace nbodymark
