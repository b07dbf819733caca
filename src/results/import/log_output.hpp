#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/core/messages.hpp"
#include "nbodymark/schema/collective_row.hpp"

namespace nbodymark {

/// What the readers of one log share: the text above a run, and where rows and warnings go.
class LogOutput {
 public:
  using RowSink = std::function<void(const CollectiveRow&)>;

  /// `operation` and `ranks` are for the tables that do not give theirs.
  LogOutput(std::string file, std::string operation, std::optional<int> ranks, Messages& messages,
            RowSink sink)
      : given_ranks(ranks),
        file_(std::move(file)),
        operation_(std::move(operation)),
        messages_(messages),
        sink_(std::move(sink)) {}

  void warn(std::size_t line, std::string_view message);

  /// The user's --operation, for a table at `line` that names none; it warns if that is empty too.
  std::string operation_for_nameless(std::size_t line, std::string_view candidates);

  /// Adds the rows of one table, from the run that begins at `run_line`.
  void add_table(std::vector<CollectiveRow>& rows, std::size_t run_line);

  /// Says how many warnings were not shown.
  void finish();

  std::optional<int> given_ranks;  ///< the user's --ranks, for the runs that do not say
  bool has_incomplete_run = false;
  std::string line_above;  ///< the last line of the user's own, unless a tool's has followed it

 private:
  std::string file_;
  std::string operation_;
  Messages& messages_;
  RowSink sink_;
  std::map<std::string, std::uint64_t> repeats_;
  std::size_t warnings_ = 0;
};

/// Our name for an operation of ours, and the lower case of any other.
std::string operation_name(std::string_view as_logged);

}  // namespace nbodymark
