#pragma once

#include "nbodymark/report/document.hpp"
#include "src/report/cases/cases.hpp"

namespace nbodymark {

/// As a Heading's unit: that of the metric in the row's cell `metric`.
inline constexpr const char* kMetricUnit = "the metric's";
inline constexpr const char* kTimes = "×";

/// The column `metric`.
Heading metric_heading();
std::string unit_of(std::string_view metric, std::string_view operation);

/// Builds a section in which each row is about one case, or about several that differ in some keys.
class CaseTable {
 public:
  /// `headings` follow those of the keys.
  CaseTable(const Cases& cases, std::string name, std::string title,
            const std::vector<Heading>& headings, Showing showing = Showing::in_order);

  /// `spanned` are the keys that the row leaves empty.
  void add(const ResultCase& item, const Names& spanned, const std::vector<TableCell>& cells);
  [[nodiscard]] RowIndex size() const { return section_.table.size; }
  Section finish();

 private:
  const Cases& cases_;
  Section section_;
};

}  // namespace nbodymark
