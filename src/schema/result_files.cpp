#include "nbodymark/schema/result_files.hpp"

namespace nbodymark {

AppendFile open_result_files(const std::filesystem::path& csv, const std::string& header,
                             const RunRecord& record) {
  AppendFile::check(csv, header);
  std::error_code ignored;
  const bool has_record = !std::filesystem::is_other(csv, ignored);
  if (has_record) AppendFile::check(run_record_path(csv), "");
  AppendFile rows(csv, header);
  if (has_record) AppendFile(run_record_path(csv), "").append(json_line(record));
  return rows;
}

}  // namespace nbodymark
