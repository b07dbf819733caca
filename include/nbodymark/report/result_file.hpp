#pragma once

#include <map>
#include <string>
#include <vector>

#include "nbodymark/schema/result_reader.hpp"

namespace nbodymark {

/// What every report command is told.
struct Selection {
  std::vector<std::string> files;
  std::map<std::string, Cells> where;  ///< a row needs one of each column's values
  std::string metric;                  ///< empty for each kind's default
  std::string operation;               ///< for the tables of a log that name none
  std::map<std::string, int> ranks;    ///< by file, for the runs that do not say
};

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

/// Whether a cell is one of the values of --where: as a number or size, or as text in any letter
/// case.
bool is_wanted(const std::string& cell, const Cells& values);

void warn_of_no_results(const std::string& path);

}  // namespace nbodymark
