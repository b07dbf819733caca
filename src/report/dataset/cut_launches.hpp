#pragma once

#include <map>
#include <string>
#include <vector>

#include "nbodymark/report/dataset.hpp"
#include "nbodymark/schema/run_record.hpp"

namespace nbodymark {

/// Ends the run_id of rows imported from a file with such a launch, which a CSV cannot otherwise
/// say.
inline constexpr std::string_view kCutShortMark = " (cut short)";

/// What a CSV holds of one launch, whatever --where says.
struct LaunchRows {
  std::size_t count = 0;
  std::string label;
  bool is_in_base = false;  ///< the file is the base's with later launches appended
};

/// The launches that `plans`, the run records beside `csv`, planned more rows for, unless --resume
/// has completed them. Each gets a warning. `launches` is by run_id.
std::vector<UnfinishedRun> find_cut_launches(const std::string& csv,
                                             const std::vector<LaunchPlan>& plans,
                                             const std::map<std::string, LaunchRows>& launches,
                                             const Selection& selection);

}  // namespace nbodymark
