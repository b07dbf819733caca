#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "nbodymark/core/stopwatch.hpp"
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

  /// Gives a case without a variant the kernel and the variant of its latest row, if it has one.
  void continue_earlier(Case& shape, const std::vector<Site>& sites) const;

  /// How many of the case's rows the file lacks.
  [[nodiscard]] std::uint64_t missing_rows(const Case& shape, const std::vector<Site>& sites) const;

  /// Cases are numbered in the order of these calls.
  MissingTrials open_case(const Case& shape, const std::vector<Site>& sites);

  /// Takes a result for each copy. Rows are written in order, and wait while later ones may
  /// outvote them.
  void record(std::size_t case_number, std::uint64_t trial, std::vector<CopyResult> results);

  /// Writes the rows that wait, as no more with their N and precision will come.
  void close_group();

  /// Of the first copy, in the trial that was judged last.
  [[nodiscard]] bool last_is_right() const { return last_is_right_; }

  /// `placement` is the line on where the threads ran.
  void print_summary(const std::string& placement) const;

 private:
  struct OpenCase {
    Case shape;
    std::vector<NbodyRow> blank_rows;  ///< by copy, as is the next
    std::vector<EarlierTrials> earlier;
  };

  struct WaitingTrial {
    std::size_t case_number;
    std::uint64_t trial;
    double began_seconds;
    std::vector<CopyResult> results;  ///< by copy, as is the next
    std::vector<Agreement::Votes> votes;
  };

  void write_oldest();
  void report_faults(const WaitingTrial& waiting, std::size_t copy, std::size_t first);

  Session& session_;
  const NbodyOptions& options_;
  const BodySource& source_;
  EarlierRows earlier_;
  std::vector<OpenCase> cases_;
  std::vector<CaseRows> rows_;
  std::vector<Agreement> agreements_;  ///< by copy
  std::deque<WaitingTrial> waiting_;
  Stopwatch stopwatch_;
  double recorded_seconds_ = 0;  ///< when the latest trial ended
  bool last_is_right_ = false;
  Tallies tallies_;
  std::size_t resumed_trials_ = 0;
};

}  // namespace nbodymark
