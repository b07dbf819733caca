#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "nbodymark/schema/result_edits.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "nbodymark/table/shared_file.hpp"

namespace nbodymark {

/// Writes one run to NAME.csv, and its record to NAME.runs.jsonl. A CSV that lacks some of the
/// columns, as an earlier release's does, is given them first.
///
/// Each row's `run_rows` is the fewest rows that the complete run can have, and counts one more
/// than are written until mark_complete(). So the CSV alone tells whether it holds the whole run.
class ResultWriter {
 public:
  /// Runs `work`, which may block on the file system, under a watchdog.
  using Watch = std::function<void(const std::string& activity, const SharedFile::Action& work)>;

  /// Throws a usage error if either file cannot take this kind of result. It changes neither.
  /// `parameters` are a profile's own columns, whose cells follow the others in each row.
  ResultWriter(std::filesystem::path csv, ResultKind kind, Watch watch = nullptr,
               const Cells& parameters = {});

  /// A device or pipe, such as /dev/null, gets no record. Without this call, rows go in with an
  /// empty `run_rows`, and do not count towards their run.
  void begin(const RunRecord& record);
  /// `rows` must not be empty.
  void append(std::vector<Cells> rows);
  /// Changes that column in rows that are already written, atomically. Returns how many it changed,
  /// which in a pipe is none.
  std::size_t correct(std::string_view column, const NewCell& new_cell);
  /// Marks the last row as the end of the run.
  void mark_complete();
  /// Throws unless every row has reached the disk.
  void close();

 private:
  void watched(const std::string& activity, const SharedFile::Action& work) const;
  [[nodiscard]] SharedFile open(const std::filesystem::path& path) const;
  /// Runs `work` under the CSV's lock, once the file has all the columns.
  void with_current_columns(const SharedFile::Action& work);
  void read_header(std::string header);
  void add_missing_columns();
  [[nodiscard]] std::string line_of(const Cells& row) const;

  Watch watch_;
  std::filesystem::path path_;
  ResultKind kind_;
  Cells names_;    ///< of a row's cells
  Cells missing_;  ///< those that the file lacks
  bool is_stream_;
  std::string header_;                ///< as it was last read or written
  std::vector<std::size_t> columns_;  ///< of the file, by their places in a row
  std::optional<SharedFile> csv_;
  std::optional<std::uint64_t> planned_rows_;
  std::uint64_t written_rows_ = 0;
  Cells last_row_;
  std::uint64_t last_row_end_ = 0;  ///< its offset, unless the file has been replaced since
};

}  // namespace nbodymark
