#pragma once

#include <string>

#include "nbodymark/report/document.hpp"
#include "nbodymark/results/results.hpp"

namespace nbodymark {

struct SummaryOptions {
  [[nodiscard]] WantedColumns columns() const;

  std::string metric;  ///< empty for each kind's default
  std::string by;      ///< a further key column, or "file"
  Rules requirements;  ///< of each case's median
  Filter shown;        ///< picks cases by speedup or efficiency
};

/// The document has a verdict if there are requirements.
Document summarise(const Results& results, const SummaryOptions& options, const Output& output,
                   Messages& messages);

/// The table `scaling` alone, for the driver's summary.
Document scaling_document(const Results& results);

}  // namespace nbodymark
