#pragma once

#include <string>
#include <string_view>

#include "nbodymark/report/health.hpp"
#include "nbodymark/table/cells.hpp"

// nbodymark-plot reads a name, a zero byte, a CSV and a zero byte for each table.
namespace nbodymark {

inline std::string named(std::string_view name, const std::string& csv) {
  return std::string(name) + '\0' + csv + '\0';
}

std::string lines_table(std::string_view name, const auto& lines) {
  std::string csv = "line\n";
  for (const std::string_view line : lines) csv += (line.empty() ? "\"\"" : text_cell(line)) + '\n';
  return named(name, csv);
}

/// The verdict as the terminal shows it, each figure's distribution, and the pairs' times.
std::string health_tables(const Health& health);

}  // namespace nbodymark
