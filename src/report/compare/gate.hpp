#pragma once

#include <vector>

#include "src/report/compare/judged_pairs.hpp"

namespace nbodymark {

/// What the gate finds of one pair.
struct GateFinding {
  [[nodiscard]] bool fails() const { return is_slow || has_other_checksum; }

  double limit = 0;
  bool is_slow = false;
  bool has_other_checksum = false;
  // Of a pair that fails, as places in Results::runs.
  std::size_t last_good_run = 0;
  std::vector<std::size_t> bad_runs;  ///< all since then, in order
};

/// Compares the newest run of each case with its baseline.
struct Gate {
  /// Sets the verdicts of `judged`.
  Gate(JudgedPairs& judged, const ComparisonOptions& options);

  std::vector<GateFinding> findings;  ///< by pair
  CaseList broken;                    ///< new cases that are wrong, or have failed to give a value
  CaseList outdated;                  ///< new cases that are older than a slow run of the history
  CaseList missing;                   ///< cases of the baseline without new rows
};

/// Puts the verdict, its reasons and a test for each case into the document.
void add_gate_verdict(const JudgedPairs& judged, const Gate& gate, const ComparisonOptions& options,
                      const std::vector<IncompleteRun>& incomplete, const Output& output,
                      Document& document, Messages& messages);

}  // namespace nbodymark
