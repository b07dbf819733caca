#pragma once

#include <string>
#include <vector>

#include "src/report/import/log_line.hpp"
#include "src/report/import/log_output.hpp"

namespace nbodymark {

enum class Field {
  bytes,
  iterations,
  least_us,
  most_us,
  mean_us,
  defects,
  validation,
  group,
  other
};

std::vector<Field> imb_columns(const LogLine& headings);
std::vector<Field> osu_columns(const LogLine& headings);
/// For a row whose headings were cut off. Empty unless the numbers relate as only IMB's would.
std::vector<Field> imb_columns_by_shape(const LogLine& row);

/// One table of IMB or OSU, while it is being read.
struct LatencyTable {
  /// Whether the line was meant as one of its rows.
  bool take_row(const LogLine& line, LogOutput& output);
  /// Fills in what follows from the operation, and adds the rows.
  void finish(LogOutput& output, std::size_t run_line);

  std::size_t line = 0;
  CollectiveRow common;
  std::vector<std::string> options;
  std::string moved_type;
  std::string reduced_type;
  bool scatters_the_total =
      false;  ///< Reduce_scatter's size is over all ranks, as in OSU and old IMB
  std::vector<Field> columns;
  std::vector<CollectiveRow> rows;
  bool has_extras = false;
  std::size_t last_decimals = 0;
};

}  // namespace nbodymark
