#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/schema/collective_row.hpp"

namespace nbodymark {

/// What the readers of one log share: the text above a run, the rows so far, and the warnings.
class LogOutput {
 public:
  LogOutput(std::string file, std::string operation, std::optional<int> ranks)
      : given_ranks(ranks), file_(std::move(file)), operation_(std::move(operation)) {}

  void warn(std::size_t line, std::string_view message);

  /// The user's --operation, for a table at `line` that names none; it warns if that is empty too.
  std::string operation_for_nameless(std::size_t line, std::string_view candidates);

  /// The rows of one table, from the launch that begins at `run_line`.
  void add_table(std::vector<CollectiveRow>& rows, std::size_t run_line);

  /// Says how many warnings were not shown, and gives up the CSV.
  std::string finish();

  std::optional<int> given_ranks;  ///< the user's --ranks, for the runs that do not say
  bool has_unfinished_run = false;
  std::string line_above;  ///< the last line of the user's own, unless a tool's has followed it

 private:
  std::string file_;
  std::string operation_;
  std::string csv_;
  std::map<std::string, std::uint64_t> repeats_;
  std::size_t warnings_ = 0;
};

/// Whether a word on the line that names this product is one of the `options`.
bool is_own_option(std::string_view word);

/// Our name for an operation of ours, and the lower case of any other.
std::string operation_name(std::string_view as_logged);

}  // namespace nbodymark
