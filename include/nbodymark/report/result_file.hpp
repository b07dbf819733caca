#pragma once

#include <map>
#include <string>
#include <vector>

#include "nbodymark/report/rules.hpp"
#include "nbodymark/schema/result_reader.hpp"

namespace nbodymark {

/// What every report command is told.
struct Selection {
  std::vector<std::string> files;
  Filter where;
  std::string metric;                          ///< empty for each kind's default
  std::string operation;                       ///< for the tables of a log that name none
  std::map<std::string, int> ranks;            ///< by file, for the runs that do not say
  std::map<std::string, std::string> piped;    ///< the text of the files that can be read only once
  std::map<std::string, std::string> folders;  ///< by file, the folder that it was named by
  bool pools_folders = false;                  ///< a folder's files are then one side

  /// What stands for that file in the key column `file`.
  [[nodiscard]] std::string side_of(const std::string& path) const {
    return pools_folders && folders.contains(path) ? folders.at(path) : path;
  }
  /// For a report that reads the files twice.
  void keep_pipes();
};

std::string read_selected_file(const std::string& path, const Selection& selection);

/// Whether it is named as one of the three CSVs of nbodymark-health.
bool is_health_file(const std::string& path);
/// A file itself. Of a folder, those three or, if it has none of them, all its CSVs.
Cells files_named_by(const std::string& path);

/// Any file that the reports read. The content tells its kind, and a log is read as the CSV that it
/// imports to.
struct ResultFile {
  /// A table of no known kind is read if its header holds one of `other_columns`.
  ResultFile(const std::string& path, const Selection& selection, const Cells& other_columns = {});

  bool is_known = true;  ///< false for a file that was taken for a log, and held no table
  bool has_unfinished_run = false;
  std::optional<ResultReader> rows;  ///< never empty
};

/// The files' rows as one collective CSV.
std::string import_files(const Selection& selection);

void warn_of_no_results(const std::string& path);

}  // namespace nbodymark
