#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/nbody/results/resume.hpp"
#include "src/nbody/results/summary.hpp"
#include "src/nbody/verify/agreement.hpp"

namespace nbodymark {

/// What the output file lacks of a case.
struct MissingTrials {
  std::string trials;       ///< by trial: y if it is missing, and otherwise n
  std::uint64_t steps = 0;  ///< of the trials that it has; 0 if none
};

/// On the root, holds trials against each other, and appends their rows.
class TrialRecorder {
 public:
  TrialRecorder(Session& session, const NbodyOptions& options, const BodySource& source);

  /// Cases are numbered in the order of these calls.
  MissingTrials open_case(const Case& shape, const std::vector<Site>& sites);

  /// Takes a result for each copy, and adds the faults that comparing them shows.
  void record(std::size_t case_number, std::uint64_t trial, std::vector<CopyResult>& results);

  void print_summary() const;

 private:
  struct OpenCase {
    Case shape;
    std::vector<NbodyRow> blank_rows;  ///< by copy, as is the next
    std::vector<EarlierTrials> earlier;
  };

  Session& session_;
  const NbodyOptions& options_;
  const BodySource& source_;
  EarlierRows earlier_;
  std::vector<OpenCase> cases_;
  std::vector<CaseRows> rows_;
  std::vector<Agreement> agreements_;  ///< by copy
  Tallies tallies_;
  std::size_t resumed_trials_ = 0;
};

}  // namespace nbodymark
