#pragma once

#include <string>
#include <vector>

#include "src/results/import/latency_table.hpp"

namespace nbodymark {

/// Reads the runs of IMB and OSU in a log. The parts that are specific to one tool are in
/// imb_headings.cpp and osu_headings.cpp.
class LatencyLog {
 public:
  explicit LatencyLog(LogOutput& output) : output_(output) {}

  /// Returns whether the line belongs to one of those tools.
  bool take(const LogLine& line);
  /// Takes the line that names this product under OSU's title, so that it is not read as another
  /// tool's.
  bool take_own_credit(const LogLine& line);
  void end_run();

 private:
  enum class Title { none, imb, osu };

  /// What a run's preamble says about all its tables.
  struct Run {
    std::size_t line = 0;
    Title title = Title::none;
    bool has_tables = false;
    bool has_end = false;
    bool is_cut = false;
    std::size_t rows = 0;
    std::size_t planned_rows = 0;  ///< which only our own tables say
    std::string crash;
    std::pair<int, int> imb_version;  ///< the year, or 4 for 4.1, and what follows; 0 if unknown
    CollectiveRow common;
    std::string moved_type = "byte";
    std::string reduced_type = "float";
    std::vector<std::string> preamble;  ///< its words, since a long command line is wrapped
  };

  /// The last command line that named a program of OSU's.
  struct OsuCommand {
    int count = 0;  ///< since the last title; of several, it is unknown which ran first
    std::vector<std::string> words;
  };

  Run& begin_run(const LogLine& line, Title title);
  LatencyTable& begin_table(const LogLine& line, std::string_view operation);
  void begin_labelled_block(const LogLine& line);
  void end_table();

  bool take_imb_preamble(const LogLine& line);
  bool take_imb_heading(const LogLine& line);
  bool take_imb_fault(const LogLine& line);
  bool take_imb_row_by_shape(const LogLine& line);
  LatencyTable& begin_imb_table(const LogLine& line, std::string_view operation);

  bool take_osu_title(const LogLine& line);
  bool take_osu_heading(const LogLine& line);
  bool take_osu_message(const LogLine& line);
  LatencyTable& osu_table(const LogLine& line, bool continues);

  LogOutput& output_;
  std::optional<Run> run_;
  std::optional<LatencyTable> table_;
  OsuCommand osu_command_;
  std::string osu_senders_;  ///< the threads or forks that are counted above a title
  std::string osu_receivers_;
};

/// "float" for "MPI_FLOAT".
std::string mpi_type_name(std::string_view logged);

}  // namespace nbodymark
