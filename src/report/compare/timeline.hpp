#pragma once

#include <vector>

#include "src/report/compare/judged_pairs.hpp"

namespace nbodymark {

struct RunMedian {
  std::size_t run;  ///< into Results::runs
  double value;
};

/// The runs of a comparison in the order of time, and where the baseline starts.
class Timeline {
 public:
  explicit Timeline(const JudgedPairs& judged);

  [[nodiscard]] bool is_before(std::size_t run, std::size_t other) const {
    return numbers_[run] < numbers_[other];
  }
  [[nodiscard]] std::vector<RunMedian> runs_of(const Samples& samples) const;
  /// From the accepted run on or, for a case that it lacks, from the last one before it.
  [[nodiscard]] std::vector<RunMedian> since_accepted(std::vector<RunMedian> runs) const;
  /// Whether that is the last run in which the case has a row, usable or not.
  [[nodiscard]] bool is_last(std::size_t run, const ResultCase& item) const {
    return numbers_[run] == last_number(item);
  }
  /// False for a case that had stopped running by the night that was accepted.
  [[nodiscard]] bool is_required(const ResultCase& item) const {
    return last_number(item) >= night_begin_;
  }

 private:
  [[nodiscard]] std::size_t last_number(const ResultCase& item) const;

  const Results& results_;
  std::vector<std::size_t> numbers_;
  std::size_t accepted_ = 0;     ///< the number of the accepted run
  std::size_t night_begin_ = 0;  ///< that of the first run since its cases last ran
};

/// The grouping for a gate. A history may pass from one label, library or machine to the next, and
/// a regression that came with that change must not become its own baseline. But cases that are run
/// side by side each night stay apart.
Grouping grouping_for_gate(const Cases& cases, const ComparisonOptions& options);

}  // namespace nbodymark
