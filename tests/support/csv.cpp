#include "tests/support/csv.hpp"

#include <stdexcept>

namespace nbodymark::test {

double Row::number(const std::string& column) const { return std::stod(cells.at(column)); }

Rows parse_csv(const std::string& text) {
  std::vector<std::vector<std::string>> lines{{""}};
  bool quoted = false;
  char previous = 0;
  for (const char c : text) {
    if (c == '"') {
      quoted = !quoted;
      if (quoted && previous == '"') lines.back().back() += c;
    } else if (!quoted && c == ',') {
      lines.back().emplace_back();
    } else if (!quoted && c == '\n') {
      lines.push_back({""});
    } else {
      lines.back().back() += c;
    }
    previous = c;
  }
  if (lines.back() != std::vector<std::string>{""}) throw std::runtime_error("a torn last line");
  Rows rows;
  for (std::size_t line = 1; line + 1 < lines.size(); ++line) {
    if (lines[line].size() != lines[0].size()) throw std::runtime_error("a ragged row");
    Row& row = rows.emplace_back();
    for (std::size_t at = 0; at < lines[0].size(); ++at) row.cells[lines[0][at]] = lines[line][at];
  }
  return rows;
}

Texts distinct(const Rows& rows, const std::string& column) {
  Texts values;
  for (const Row& row : rows) values.insert(row[column]);
  return values;
}

Rows where(const Rows& rows, const std::string& column, const std::string& value) {
  Rows chosen = rows;
  std::erase_if(chosen, [&](const Row& row) { return row[column] != value; });
  return chosen;
}

}  // namespace nbodymark::test
