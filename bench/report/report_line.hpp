#pragma once

#include <span>
#include <string>
#include <vector>

#include "nbodymark/core/command_line.hpp"
#include "nbodymark/core/error.hpp"
#include "nbodymark/report/document.hpp"
#include "nbodymark/results/load.hpp"

namespace nbodymark {

using Text = const std::string&;
using Arguments = std::span<const std::string>;

/// The end of a help: what a FILE is, the examples, and the exit codes.
std::string help_around(Text examples);

/// The flags that the commands share.
class ReportLine : public CommandLine {
 public:
  ReportLine(Text command, std::string description, Text examples);

  void add_log_flags();
  void add_where_flag();
  void add_limits_flag(Rules& rules);
  void add_table_flags(Text tables, std::string& metric);
  void add_page_flag();

  /// False if the help was all that was asked for.
  bool read(Arguments arguments);

  /// Prints the messages and then the document, and gives the exit code of its verdict.
  ExitCode show(const Document& document, Messages& messages) const;

  Selection selection;
  Output output;
  bool for_page = false;

 private:
  bool csv_ = false;
  std::vector<int> ranks_;
};

// The commands, each in a file of its name.
ExitCode run_import(Arguments arguments, Messages& messages);
ExitCode run_summary(Arguments arguments, Messages& messages);
ExitCode run_health(Arguments arguments, Messages& messages);
ExitCode run_compare(Arguments arguments, Messages& messages);
ExitCode run_accept(Arguments arguments, Messages& messages);
ExitCode run_model(Arguments arguments, Messages& messages);
ExitCode run_whatif(Arguments arguments, Messages& messages);

}  // namespace nbodymark
