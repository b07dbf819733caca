#pragma once

#include <string>
#include <vector>

#include "nbodymark/report/comparison.hpp"
#include "src/report/cases/case_table.hpp"
#include "src/report/compare/verdict.hpp"

namespace nbodymark {

/// Places in JudgedPairs::pairs.
using Places = std::vector<std::size_t>;

/// The cases of the base, each paired with its like on every other side, and judged.
struct JudgedPairs {
  /// Throws a usage error unless there are two sides. With a `fail_above_percent` it leaves the
  /// verdicts to the gate.
  JudgedPairs(const Cases& all_cases, const ComparisonOptions& options);

  void set_verdicts(std::vector<Verdict> by_pair);

  [[nodiscard]] const std::string& side_of(const ResultCase* item) const {
    return by.text(cases.index(*item));
  }
  /// An empty message, from which libraries return at once. A barrier is none.
  [[nodiscard]] bool is_empty_message(std::size_t at) const;
  /// Whether both sides of those pairs have run records.
  [[nodiscard]] bool has_records(const Places& places) const;
  /// The case with the best median among that pair's base and its partners.
  [[nodiscard]] const ResultCase* best_of(std::size_t at) const;
  /// The case whose keys name the pair: the new one, unless its file lacks most of them.
  [[nodiscard]] const ResultCase& named_case(std::size_t at) const {
    return *(cases.has_short_layout(*pairs[at].other) ? pairs[at].base : pairs[at].other);
  }

  enum class Absence { only_in_base, only_in_new, no_new_value, no_base_value, other_setup };
  struct Unmatched {
    const ResultCase* item;
    std::size_t side;
    Absence why;
  };

  const Cases& cases;
  const DataColumn& by;
  Cells sides;  ///< the base first
  std::vector<CasePair> pairs;
  std::vector<Verdict> verdicts;
  std::vector<Places> families;  ///< the pairs of each kind of row and new side
  std::vector<Unmatched> unmatched;
  Cells idle_sides;  ///< those with nothing to compare

 private:
  void add_side(const CaseList& base, const CaseList& other, std::size_t side,
                const ComparisonOptions& options);

  Rows best_pair_;  ///< by base: 1 more than the place of its best pair, or 0 if it is best itself
};

/// How the rows are sorted into cases for a comparison.
Grouping grouping_for(const ComparisonOptions& options);

}  // namespace nbodymark
