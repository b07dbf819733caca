#pragma once

#include <map>
#include <string>
#include <vector>

#include "nbodymark/results/results.hpp"

// Loads results of any kind, which it detects from the content: one of our CSVs, a log of IMB,
// nccl-tests or OSU, a MuMMI page, or the user's own table.
namespace nbodymark {

/// Which rows a command is about.
struct Selection {
  /// Adds a file or a folder. A folder stands for its nbodymark-health files or, if it has none,
  /// for all its CSVs.
  void add(const std::string& path);
  /// That file's value in the key column `file`.
  [[nodiscard]] std::string side_of(const std::string& path) const {
    return pools_folders && folders.contains(path) ? folders.at(path) : path;
  }

  Cells files;
  Filter where;
  std::string operation;                       ///< for the tables of a log that name none
  std::map<std::string, int> ranks;            ///< by file, for the runs that do not say
  std::map<std::string, std::string> folders;  ///< by file, the folder that it was named by
  bool pools_folders = false;                  ///< a folder's files are then one side

  /// Duplicate rows normally count once, in the first file that has them. With this set, a file
  /// loses only the rows that `base_side` has.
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
  /// The value that all its rows have, or would have had, in that column; nothing if unknown.
  [[nodiscard]] std::optional<std::string> cell(std::string_view column) const;

  const ResultFile* file;
  std::optional<std::string> run_id;
  std::optional<std::string> label;
};

/// The incomplete runs that must fail a gate. It warns about each.
std::vector<IncompleteRun> incomplete_runs(const Results& results, Messages& messages);

}  // namespace nbodymark
