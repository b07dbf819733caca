#pragma once

#include <map>
#include <string>
#include <vector>

#include "nbodymark/report/dataset.hpp"
#include "src/report/dataset/completeness.hpp"

namespace nbodymark {

/// Ends the run_id of rows imported from a file with such a launch, which a CSV cannot otherwise
/// say.
inline constexpr std::string_view kCutShortMark = " (cut short)";

struct LaunchRows {
  RowCount count;
  std::string label;
  bool is_in_base = false;  ///< the file is the base's with later launches appended
};

/// The runs that are not shown to be complete, unless --resume has completed them. Each gets a
/// warning. `plans` are the run records beside the CSV, and `launches` is by run_id.
std::vector<UnfinishedRun> find_cut_launches(const Completeness& csv,
                                             const std::vector<LaunchPlan>& plans,
                                             const std::map<std::string, LaunchRows>& launches,
                                             const Selection& selection);

}  // namespace nbodymark
