#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The grammar of --where, --require and limits files. Its parsers throw usage errors that begin
// with `what`.
namespace nbodymark {

/// Whether it is speedup or efficiency, which the summary derives for a case and no row stores.
bool is_scaling_column(std::string_view name);

/// "N>=8K" or "backend=CPU/OpenMP".
struct Condition {
  Condition(std::string_view written, std::string_view what);
  /// Numbers compare as numbers, and text in any letter case.
  [[nodiscard]] bool holds(std::string_view cell) const;
  [[nodiscard]] bool holds(double actual) const;

  std::string column;    ///< in lower case
  std::string relation;  ///< =, !=, <, <=, > or >=
  std::string value;
  std::optional<double> number;
};

/// The conditions on one column. Those with = are ORed, and all others are ANDed.
struct ColumnFilter {
  [[nodiscard]] bool passes(std::string_view cell) const;

  std::string column;
  std::vector<Condition> conditions;
};

using Filter = std::vector<ColumnFilter>;

/// Adds "operation=pingpong,bytes<=1K", or a list such as "bytes=1,2". A value in double quotes may
/// hold anything.
void add_conditions(Filter& filter, std::string_view written, std::string_view what);

/// "t_avg_us<=3 where operation=pingpong,bytes=8".
struct Rule {
  Rule(std::string_view written, std::string_view what);

  std::string text;
  Condition bound;  ///< its number is never empty
  Filter scope;
};

using Rules = std::vector<Rule>;

/// Parses one rule per line, with # comments. There must be at least one, and all must use our own
/// columns.
Rules parse_limits(std::string_view text, const std::string& file_name);
Rules read_limits(const std::string& path);

}  // namespace nbodymark
