#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/report/compare/verdict.hpp"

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
  /// By base: the greatest speedup, and its case.
  std::map<const ResultCase*, std::pair<double, const ResultCase*>> best;
};

}  // namespace nbodymark
