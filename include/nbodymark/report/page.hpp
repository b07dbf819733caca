#pragma once

#include "nbodymark/report/comparison.hpp"

namespace nbodymark {

struct PageOptions {
  [[nodiscard]] WantedColumns columns() const;

  ComparisonOptions sides;
  /// Otherwise the comparison is no headline, and is left out where the rows have only one side.
  bool asks_for_comparison = false;
  Cells series;  ///< columns whose values must stay apart
};

/// All the tables that nbodymark-plot draws from results.
Document result_page(const Results& results, const PageOptions& options, Messages& messages);

/// Adds what every page needs: the meaning of each column and operation, and the runs' records.
void add_page_tables(const Results& results, Document& document);

}  // namespace nbodymark
