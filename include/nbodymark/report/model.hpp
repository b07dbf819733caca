#pragma once

#include <optional>
#include <string>

#include "nbodymark/report/result_file.hpp"

namespace nbodymark {

/// Which columns a model takes. Empty lists are filled in from this product's own results.
struct ModelColumns {
  Cells parameters;
  Cells metrics;
  Cells groups;
};

struct ModelOptions {
  ModelColumns columns;
  std::optional<std::string> test_file;
  Cells predictions;  ///< each as in "proc=768,1536,batch=100"
  std::optional<std::string> hosts_parameter;
};

/// Fits the models once, and gives each of these tables: rows, formulas, curves, points or labels
/// as CSV, or the text for people under an empty name.
Cells model_tables(const Selection& selection, const ModelOptions& options, const Cells& names);

}  // namespace nbodymark
