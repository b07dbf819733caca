#pragma once

#include <filesystem>
#include <string>

#include "nbodymark/schema/run_record.hpp"
#include "nbodymark/table/append_file.hpp"

namespace nbodymark {

/// Checks NAME.csv and NAME.runs.jsonl before touching either, appends the launch's record, and
/// returns the CSV for its rows. A device or pipe, such as /dev/null, gets no record.
AppendFile open_result_files(const std::filesystem::path& csv, const std::string& header,
                             const RunRecord& record);

}  // namespace nbodymark
