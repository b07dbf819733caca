#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "nbodymark/results/results.hpp"

namespace nbodymark {

enum class Repeat : char { none, of_this_file, of_earlier_file };

/// Finds the rows that are given twice, as by a copy of a file, or by a file that has grown since
/// its copy was taken.
class RepeatFinder {
 public:
  /// `rows` are all those of the last file. Later calls count that file as an earlier one.
  std::vector<Repeat> add_file(const Results& results, RowSpan rows);

 private:
  using Hashes = std::vector<std::uint64_t>;
  struct SeenRun {
    std::size_t file;
    Hashes sorted_rows;
  };

  /// `places` count from the file's first row.
  void find_run(const Run& run, const Rows& places, bool numbers_its_trials,
                std::vector<Repeat>& repeats);

  std::unordered_map<std::uint64_t, std::vector<SeenRun>> runs_;  ///< by run_id or first row
  std::vector<Hashes> files_;                                     ///< each row's hash
};

/// Whether the last file has no run ids of its own, and its values all stand in earlier files: at
/// their end or, if they are many, anywhere. That finds a stale log that was appended to a history.
bool repeats_earlier_values(const Results& results);

}  // namespace nbodymark
