#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/results/import/log_line.hpp"
#include "src/results/import/log_output.hpp"

namespace nbodymark {

enum class Field {
  bytes,
  iterations,
  least_us,
  most_us,
  mean_us,
  p50_us,
  p99_us,
  megabytes_per_second,
  messages_per_second,
  overlap_percent,
  defects,
  validation,
  group,
  other
};

/// One table of IMB or OSU, while it is being read.
struct LatencyTable {
  struct Row : CollectiveRow {
    std::optional<std::uint64_t> group;
    std::optional<std::uint64_t> window;
    std::optional<double> megabytes_per_second;
    std::optional<double> messages_per_second;
  };
  /// Wrong data that was reported on a line of its own.
  struct Fault {
    std::optional<std::uint64_t> bytes;
    std::size_t rows_before;
  };
  /// What the size of a reduce-scatter counts.
  enum class Scattered { one_share, all_bytes, all_elements };

  [[nodiscard]] bool is_timed() const;
  /// Whether the line is a row whose size does not go beyond the last row's.
  [[nodiscard]] bool starts_again(const LogLine& line) const;
  /// Whether the line was meant as one of its rows.
  bool take_row(const LogLine& line, LogOutput& output);
  /// Fills in what follows from the operation, and adds the rows.
  void finish(LogOutput& output, std::size_t run_line);

  std::size_t line = 0;
  CollectiveRow common;
  std::string moved_type;
  std::string reduced_type;
  Scattered scattered = Scattered::one_share;
  bool on_all_pairs = false;  ///< though its operation usually takes two ranks
  std::uint64_t window = 0;
  std::vector<Field> columns;
  std::vector<std::uint64_t> windows;  ///< by column after the size, under osu_mbw_mr -V
  std::vector<Row> rows;
  std::vector<Fault> faults;
  bool has_groups = false;  ///< IMB numbers even a lone group
  bool has_extras = false;
  bool ends_torn = false;
  std::size_t last_decimals = 0;
};

std::size_t decimals_of(std::string_view number);

}  // namespace nbodymark
