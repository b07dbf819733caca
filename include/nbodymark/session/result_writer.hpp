#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "nbodymark/schema/columns.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "nbodymark/session/watchdog.hpp"
#include "nbodymark/table/append_file.hpp"

namespace nbodymark {

/// NAME.csv, and NAME.runs.jsonl beside it. Rows go in under the file's own columns, which may be
/// an earlier release's.
class ResultWriter {
 public:
  /// Throws a usage error if either file cannot take this kind of result. It changes neither.
  ResultWriter(std::filesystem::path csv, ResultKind kind, Watchdog& watchdog);

  /// A device or pipe, such as /dev/null, gets no record.
  void begin(const RunRecord& record);
  /// At least one.
  void append(const std::vector<Cells>& rows);
  /// Throws unless every row has reached the disk.
  void finish();

 private:
  void append_to(AppendFile& file, const std::filesystem::path& path, std::string_view line);

  Watchdog& watchdog_;
  std::filesystem::path path_;
  ResultKind kind_;
  bool has_record_;
  std::vector<std::size_t> columns_;  ///< of the file, by their places in a row
  std::optional<AppendFile> csv_;
};

}  // namespace nbodymark
