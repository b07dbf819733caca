#pragma once

#include "nbodymark/report/document.hpp"
#include "nbodymark/results/results.hpp"

namespace nbodymark {

WantedColumns columns_to_import();

/// The files' rows as one table with the columns of the collective CSV.
Document import_document(const Results& results, Messages& messages);

}  // namespace nbodymark
