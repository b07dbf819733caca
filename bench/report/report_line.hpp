#pragma once

#include <span>
#include <string>
#include <vector>

#include "nbodymark/core/command_line.hpp"
#include "nbodymark/core/error.hpp"
#include "nbodymark/report/report_table.hpp"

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
  void add_table_flags(Text tables);
  void add_page_flag();

  /// False if the help was all that was asked for.
  bool read(Arguments arguments);

  [[nodiscard]] ExitCode show(const Dataset& dataset, const Report& report) const;

  Selection selection;
  bool csv = false;
  bool for_page = false;
  std::string table;

 private:
  void add_file(Text path);

  std::vector<int> ranks_;
};

// The commands, each in a file of its name.
ExitCode run_import(Arguments arguments);
ExitCode run_summary(Arguments arguments);
ExitCode run_health(Arguments arguments);
ExitCode run_compare(Arguments arguments);
ExitCode run_model(Arguments arguments);

}  // namespace nbodymark
