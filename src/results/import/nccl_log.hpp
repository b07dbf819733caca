#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/results/import/log_line.hpp"
#include "src/results/import/log_output.hpp"
#include "src/results/import/nccl_run.hpp"

namespace nbodymark {

/// Reads the runs of nccl-tests in a log, before and after version 2.13.
class NcclLog {
 public:
  explicit NcclLog(LogOutput& output) : output_(output) {}

  /// Returns whether the line belongs to nccl-tests.
  bool take(const LogLine& line);
  void end_run();

  [[nodiscard]] const std::vector<std::string>& hosts() const { return hosts_; }

 private:
  /// The order of a run's lines. A line that does not advance the stage begins the next run.
  enum class Stage { none, version, name, parameters, devices, placements, headings, rows, footer };

  NcclRun& enter(Stage stage, const LogLine& line);
  bool take_preamble(const LogLine& line);
  void read_parameters(const LogLine& line);
  void read_device(const LogLine& line);
  void read_headings(const LogLine& line);
  void end_run_before_picked_row(const LogLine& line);
  bool take_row(const LogLine& line);
  [[nodiscard]] std::size_t leading_words() const;
  void end_row();

  LogOutput& output_;
  Stage stage_ = Stage::none;
  NcclRun run_;
  std::string program_above_;  ///< from a command line, as in "all_reduce"
  std::vector<std::string> hosts_;
  std::vector<std::string> row_;  ///< the words so far of a row that other output has split
  std::size_t row_line_ = 0;
};

}  // namespace nbodymark
