#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nbodymark/report/model.hpp"
#include "src/report/model/fit/formula.hpp"

namespace nbodymark {

/// The rows that a model is fitted to, or tested on.
struct Observations {
  /// Takes the selected rows of `files`, less those that are wrong or failed. It drops a default
  /// parameter that no row has.
  Observations(const Results& all, const std::vector<const ResultFile*>& files,
               ModelColumns& columns, bool has_default_parameters, Messages& messages);

  [[nodiscard]] Configuration configuration(RowIndex row) const;
  [[nodiscard]] Cells group(RowIndex row) const;

  const Results& results;
  Rows rows;
  ColumnList parameters;
  ColumnList metrics;
  ColumnList groups;
};

/// Fills the empty lists and, on this product's own results, adds the groups that keep unlike cases
/// apart.
void complete_columns(const Results& results, const ResultFile& first, ModelColumns& columns);

}  // namespace nbodymark
