#pragma once

#include <map>
#include <string>
#include <vector>

#include "nbodymark/results/results.hpp"

// The one loader. The content of a file tells its kind: one of our CSVs, a log of IMB, nccl-tests
// or OSU, a page of MuMMI's, or a table of the user's own.
namespace nbodymark {

/// Which rows a command is about.
struct Selection {
  /// Adds a file, or the files that a folder stands for: those of nbodymark-health or, if it has
  /// none of them, all its CSVs.
  void add(const std::string& path);
  /// What stands for that file in the key column `file`.
  [[nodiscard]] std::string side_of(const std::string& path) const {
    return pools_folders && folders.contains(path) ? folders.at(path) : path;
  }

  Cells files;
  Filter where;
  std::string operation;                       ///< for the tables of a log that name none
  std::map<std::string, int> ranks;            ///< by file, for the runs that do not say
  std::map<std::string, std::string> folders;  ///< by file, the folder that it was named by
  bool pools_folders = false;                  ///< a folder's files are then one side

  /// Rows that are given twice count once, where they are first met. Files that are kept apart
  /// lose only the rows that `base_side` has.
  bool keeps_files_apart = false;
  std::string base_side;
  /// A file that only repeats the base is otherwise compared as it is. A gate drops its rows.
  bool is_for_gate = false;

  /// For models: MuMMI's pages are read too, and so is any table that has one of these columns.
  std::optional<Cells> foreign_columns;
};

Results load(const Selection& selection, WantedColumns wanted, Messages& messages);

/// Whether it is named as one of the three CSVs of nbodymark-health.
bool is_health_file(const std::string& path);

/// A file without rows, a log of a crash, or a run with fewer rows than it planned.
struct IncompleteRun {
  /// What all its rows have, or would have had, in that column; nothing where that is not known.
  [[nodiscard]] std::optional<std::string> cell(std::string_view column) const;

  const ResultFile* file;
  std::optional<std::string> run_id;
  std::optional<std::string> label;
};

/// Those that must keep a gate from passing. Each gets a warning.
std::vector<IncompleteRun> incomplete_runs(const Results& results, Messages& messages);

}  // namespace nbodymark
