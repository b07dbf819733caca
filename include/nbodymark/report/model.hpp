#pragma once

#include <functional>
#include <optional>
#include <string>

#include "nbodymark/report/document.hpp"
#include "nbodymark/results/results.hpp"

namespace nbodymark {

/// Which columns a model takes. Empty lists are filled in from this product's own results.
struct ModelColumns {
  Cells parameters;
  Cells metrics;
  Cells groups;
};

struct ModelOptions {
  /// Throws a usage error if the parameters cannot be right.
  [[nodiscard]] WantedColumns wanted() const;

  ModelColumns columns;
  Cells predictions;  ///< each as in "proc=768,1536,batch=100"
  std::optional<std::string> hosts_parameter;
  /// Gets the name of the model being fitted, and the fraction of all work that is done.
  std::function<void(const std::string& name, double share)> on_progress = [](auto&&, auto) {};
};

/// Its tables are rows, formulas, curves, points and labels. `tested` holds the rows of --test, and
/// may be null.
Document model(const Results& results, const Results* tested, const ModelOptions& options,
               const Output& output, Messages& messages);

}  // namespace nbodymark
