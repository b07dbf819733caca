#pragma once

#include <string>
#include <vector>

#include "src/report/import/latency_table.hpp"

namespace nbodymark {

/// Reads the runs of IMB and of OSU's latency tests in a log.
class LatencyLog {
 public:
  explicit LatencyLog(LogOutput& output) : output_(output) {}

  /// Whether the line is one of those tools'.
  bool take(const LogLine& line);
  void end_run();

 private:
  /// What a launch's preamble says of all its tables.
  struct Run {
    std::size_t line = 0;
    bool has_title = false;
    bool has_tables = false;
    bool has_end = false;
    int imb_year = 0;  ///< 0 if unknown; 4 for version 4.1
    CollectiveRow common;
    std::string moved_type = "byte";
    std::string reduced_type = "float";
    std::vector<std::string> options;
  };

  void begin_run(const LogLine& line, bool has_title);
  LatencyTable& begin_table(const LogLine& line, std::string_view operation);
  void end_table();
  bool take_imb_preamble(const LogLine& line);
  bool take_imb_heading(const LogLine& line);
  bool take_osu_heading(const LogLine& line);

  LogOutput& output_;
  std::optional<Run> run_;
  std::optional<LatencyTable> table_;
};

}  // namespace nbodymark
