#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace nbodymark {

/// Enough of a row to know it again.
struct RowMark {
  std::size_t launch;   ///< into its file's run_ids
  std::uint64_t place;  ///< a hash of its case and trial
  std::uint64_t whole;  ///< and of those with its figure
};

struct FileMarks {
  std::vector<std::string> run_ids;  ///< one that is empty, if the file has no such column
  std::vector<RowMark> rows;
  bool numbers_its_trials = false;
};

enum class Repeat : char { none, of_this_file, of_earlier_file };

/// Finds the rows that are given twice, as by a copy of a file, or by a file that has grown since
/// its copy was taken.
class RepeatFinder {
 public:
  /// By row. Later calls count this file as an earlier one.
  std::vector<Repeat> add_file(const FileMarks& file);

 private:
  using Hashes = std::vector<std::uint64_t>;
  struct Launch {
    std::size_t file;
    Hashes sorted_rows;
  };

  void find_launch(const FileMarks& file, const std::vector<std::size_t>& rows,
                   std::vector<Repeat>& repeats);

  std::unordered_map<std::uint64_t, std::vector<Launch>> launches_;  ///< by run_id or first row
  std::vector<Hashes> files_;
};

}  // namespace nbodymark
