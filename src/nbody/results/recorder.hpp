#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/nbody/results/resume.hpp"
#include "src/nbody/results/summary.hpp"
#include "src/nbody/verify/agreement.hpp"

namespace nbodymark {

/// The trials of a case that the output file lacks.
struct MissingTrials {
  std::size_t case_number = 0;
  std::string trials;       ///< by trial: y if it is missing, and otherwise n
  std::uint64_t steps = 0;  ///< of the trials that it has; 0 if none
};

/// On the root, appends each trial's row as it ends, and corrects the rows that later trials
/// outvote.
class TrialRecorder {
 public:
  TrialRecorder(Session& session, const NbodyOptions& options, const BodySource& source);

  /// Gives a case without a variant the kernel and the variant of its latest row, if it has one.
  void continue_earlier(Case& shape, const std::vector<Site>& sites) const;

  /// How many of the case's rows the file lacks.
  [[nodiscard]] std::uint64_t missing_rows(const Case& shape, const std::vector<Site>& sites) const;

  /// Takes a row without results for each copy.
  MissingTrials open_case(const Case& shape, const std::vector<NbodyRow>& blank_rows);

  /// Takes a result for each copy. With `is_kept`, it drops the other rows unless they are wrong.
  void record(std::size_t case_number, std::uint64_t trial, std::vector<CopyResult> results,
              const std::function<bool(const NbodyRow&)>& is_kept = {});

  /// Whether the first copy was right in the last trial that was recorded.
  [[nodiscard]] bool last_is_right() const { return last_is_right_; }

  /// Reports the trials that were outvoted. Call it once every open case has run.
  void close_batch();

  /// `placement` is the line on where the threads ran.
  void print_summary(const std::string& placement) const;

 private:
  struct OpenCase {
    Case shape;
    std::vector<NbodyRow> blank_rows;  ///< by copy, as is the next
    std::vector<EarlierTrials> earlier;
  };

  /// A trial that passed its own checks, so that its status depends on the votes.
  struct Voter {
    TrialHash hash;
    std::uint64_t trial;
    bool is_wrong = false;                ///< as its row says now
    const EarlierRow* earlier = nullptr;  ///< if --resume found it
    std::optional<std::size_t> row;       ///< among the new rows of its case and copy
  };

  [[nodiscard]] TrialHash hash_of(std::size_t case_number, std::size_t copy,
                                  std::string text) const;
  Agreement& agreement_of(std::size_t case_number);
  [[nodiscard]] std::vector<std::string> lost_votes(const Voter& voter);
  void correct_rows();
  void report(std::size_t case_number, std::size_t copy, std::uint64_t trial,
              const std::vector<std::string>& faults) const;

  Session& session_;
  const NbodyOptions& options_;
  const BodySource& source_;
  EarlierRows earlier_;
  std::vector<OpenCase> cases_;
  std::vector<CaseRows> rows_;
  std::map<std::pair<std::size_t, Precision>, Agreement> agreements_;  ///< by N and precision
  std::vector<Voter> voters_;  ///< of this batch, as are the agreements
  bool has_earlier_tie_ = false;
  bool last_is_right_ = false;
  Tallies tallies_;
  std::size_t resumed_trials_ = 0;
};

}  // namespace nbodymark
