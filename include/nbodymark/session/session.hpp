#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "nbodymark/comm/job.hpp"
#include "nbodymark/core/command_line.hpp"
#include "nbodymark/schema/result_writer.hpp"
#include "nbodymark/session/progress.hpp"
#include "nbodymark/session/watchdog.hpp"

namespace nbodymark {

struct SessionOptions {
  std::optional<std::filesystem::path> output;
  std::string label;
  double timeout_seconds = 600;
  bool calls_mpi_from_threads = false;
};

/// Adds --label, and the time-out flag under these names.
void add_run_flags(CommandLine& line, SessionOptions& options, std::string timeout_names);
/// Adds --output, and then the flags of add_run_flags().
void add_session_flags(CommandLine& line, SessionOptions& options, std::string timeout_names);

/// One of the files of a run that writes several kinds of rows.
struct PlannedFile {
  ResultKind kind;
  std::filesystem::path csv;
  std::optional<std::uint64_t> rows;  ///< instead of the record's planned_rows
};

/// What every run has: a run record, result files, a watchdog, progress and an exit code. Only the
/// root writes.
class Session {
 public:
  /// Collective.
  Session(const Job& this_job, const SessionOptions& options);

  /// Collective. Checks the files, lets the root read them with `read_earlier`, and then appends
  /// the record. Progress counts to `units`.
  void open(ResultKind kind, std::size_t units, const std::function<void()>& read_earlier = [] {});
  /// The same for a file of each of several kinds, instead of the options' output.
  void open(
      const std::vector<PlannedFile>& files, std::size_t units,
      const std::function<void()>& read_earlier = [] {});

  /// Sets the row's label and run_id, and returns its cells.
  template <class Row>
  Cells stamped(Row& row) const {
    row.label = options_.label;
    row.run_id = record.run_id;
    if constexpr (requires { row.setup_id; }) row.setup_id = setup_id_;
    return row.cells();
  }
  /// Appends to the only open file.
  template <class Row>
  void append(Row& row) {
    if (!writers_.empty()) writers_.begin()->second.append({stamped(row)});
  }
  /// Appends the rows with one lock and one write.
  template <class Row>
  void append(ResultKind kind, std::vector<Row> rows) {
    std::vector<Cells> lines;
    lines.reserve(rows.size());
    for (Row& row : rows) lines.push_back(stamped(row));
    if (!writers_.empty() && !rows.empty()) writers_.at(kind).append(std::move(lines));
  }
  /// Changes a column of rows that are already written, and returns how many it changed.
  std::size_t correct(ResultKind kind, std::string_view column, const NewCell& new_cell) {
    return writers_.at(kind).correct(column, new_cell);
  }
  /// Collective. Marks the run as complete in its files. finish() does so too.
  void mark_complete();
  /// Prints to stdout, under the watchdog.
  void print(std::string_view text);
  /// Prints the message, and makes the exit code report a wrong result.
  void report_wrong(std::string_view message);
  /// Sets the same exit code, for a failure that is already on stdout.
  void fail_verdict() { any_wrong_ = true; }
  /// Collective.
  ExitCode finish();

  const Job& job;
  RunRecord record;  ///< complete on the root; a program adds what it runs on before open()
  Watchdog watchdog;
  Progress progress;
  double init_seconds = 0;  ///< the time that MPI_Init took

 private:
  SessionOptions options_;
  std::map<ResultKind, ResultWriter> writers_;
  std::string setup_id_;
  bool any_wrong_ = false;
};

/// Collective.
RunRecord describe_run(const Job& job);

/// Whether the program itself has threads. The watchdog has one too.
enum class Threading { single, funneled };

/// Gets the arguments; returns the help or version text, if that is all that was asked for.
using Parser = std::function<std::optional<std::string>(std::span<const std::string>)>;

/// The whole life of an MPI program, and the one place where errors become messages and exit codes.
/// `parse` fills `options`. --help needs no working MPI. A SharedError is printed once, and any
/// other exception aborts the job.
int session_main(int argc, char** argv, Threading threading, const Parser& parse,
                 const SessionOptions& options, const std::function<void(Session&)>& program);

}  // namespace nbodymark
