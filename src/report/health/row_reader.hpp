#pragma once

#include <functional>

#include "src/report/dataset/completeness.hpp"
#include "src/report/health/launch.hpp"

namespace nbodymark {

/// Gives the launch of a run_id, which must stay where it is.
using LaunchOfId = std::function<Launch&(const std::string& run_id)>;

/// Sorts a file's rows of hosts and pairs into their launches. Returns each run_id with its count
/// of all rows, in the order of their last rows.
std::vector<std::pair<std::string, RowCount>> read_host_rows(ResultReader& file,
                                                             const std::string& path,
                                                             const Filter& where,
                                                             const Rules& limits,
                                                             const LaunchOfId& launch_of);

}  // namespace nbodymark
