#pragma once

#include <string>
#include <vector>

#include "nbodymark/schema/nbody_row.hpp"
#include "src/nbody/verify/agreement.hpp"

namespace nbodymark {

/// By copy, and then by trial.
using CopyRows = std::vector<std::vector<NbodyRow>>;

struct CaseRows {
  std::string description;
  CopyRows copies;
  std::vector<NbodyRow> resumed;  ///< the timings of the trials that --resume found
};

struct DriverSummary {
  std::string text;           ///< empty if there are no rows
  bool has_findings = false;  ///< on a copy of --each
};

/// A line for each case and device, and then what the checks found.
DriverSummary format_summary(const std::vector<CaseRows>& cases, const Tallies& tallies);

/// The speed-up and the parallel efficiency of each case of --scaling.
std::string format_study(const std::vector<CaseRows>& cases);

}  // namespace nbodymark
