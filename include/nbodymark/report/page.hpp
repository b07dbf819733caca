#pragma once

#include "nbodymark/report/comparison.hpp"

namespace nbodymark {

WantedColumns columns_for_page(const ComparisonOptions& sides);

/// All the tables that nbodymark-plot draws from results. Unless it `is_asked` for, the comparison
/// is left out where the rows have only one side.
Document result_page(const Results& results, const ComparisonOptions& sides, bool is_asked,
                     Messages& messages);

/// Adds what every page needs: the meaning of each column and operation, and the runs' records.
void add_page_tables(const Results& results, Document& document);

}  // namespace nbodymark
