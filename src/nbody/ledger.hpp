#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "nbodymark/table/append_file.hpp"
#include "src/nbody/agreement.hpp"
#include "src/nbody/resume.hpp"
#include "src/nbody/summary.hpp"

namespace nbodymark {

/// The root's account of a launch: it holds trials against each other, and appends their rows.
class Ledger {
 public:
  /// What the output file lacks of a case.
  struct Gaps {
    std::string trials;       ///< by trial: y if it is missing, and otherwise n
    std::uint64_t steps = 0;  ///< of the trials that it has; 0 if none
  };

  Ledger(const Job& job, const NbodyOptions& options, const BodySource& source,
         const RunRecord& record);

  /// Cases are numbered in the order of these calls.
  Gaps open_case(const Case& shape, const std::vector<Site>& sites);

  /// Takes a result for each copy, and adds the faults that comparing them shows.
  void record(std::size_t case_number, std::uint64_t trial, std::vector<CopyResult>& results);

  [[nodiscard]] bool any_wrong() const { return any_wrong_; }
  void print_summary() const;

 private:
  struct OpenCase {
    Case shape;
    std::vector<NbodyRow> blank_rows;  ///< by copy, as is the next
    std::vector<EarlierTrials> earlier;
  };

  const Job& job_;
  const NbodyOptions& options_;
  const BodySource& source_;
  std::string run_id_;
  EarlierRows earlier_;
  AppendFile csv_;
  std::vector<OpenCase> cases_;
  std::vector<CaseRows> rows_;
  std::vector<Agreement> agreements_;  ///< by copy
  Tallies tallies_;
  std::size_t resumed_trials_ = 0;
  bool any_wrong_ = false;
};

}  // namespace nbodymark
