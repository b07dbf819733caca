#pragma once

#include <map>
#include <string>
#include <vector>

#include "nbodymark/report/report_table.hpp"
#include "src/report/compare/verdict.hpp"

// What a comparison says beyond each case's verdict.
namespace nbodymark {

struct JudgedPairs {
  [[nodiscard]] const std::string& side_of(const ResultCase* item) const {
    return dataset.text(*item, by);
  }
  /// The places in `pairs` of each family, in the order met.
  [[nodiscard]] std::map<std::size_t, std::vector<std::size_t>> families() const;
  /// An empty message, from which libraries return at once. A barrier is none.
  [[nodiscard]] bool is_empty_message(std::size_t at) const;
  /// Whether both sides of those pairs have run records.
  [[nodiscard]] bool has_records(const std::vector<std::size_t>& places) const;

  const Dataset& dataset;
  std::string by;
  std::vector<CasePair> pairs;
  std::vector<Verdict> verdicts;
  std::map<const ResultCase*, std::pair<double, const ResultCase*>>
      best;  ///< by base: speedup, case
};

/// Who wins, at which sizes and by how much, and what is left open.
Cells conclusion(const JudgedPairs& judged, const ReportTable& differing);

/// What differs between the sides, in their run records and their rows.
ReportTable differences(const JudgedPairs& judged);

/// For each new side: a row for each backend and precision, or operation and placement; and one
/// for all.
ReportTable means(const JudgedPairs& judged);

}  // namespace nbodymark
