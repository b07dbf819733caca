#include "nbodymark/table/aligned.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace nbodymark {

std::string aligned_table(const std::vector<Cells>& rows) {
  const std::size_t columns = rows.at(0).size();
  std::vector<std::size_t> widths(columns);
  std::vector<bool> numeric(columns);
  for (const Cells& row : rows) {
    for (std::size_t column = 0; column < columns; ++column) {
      widths[column] = std::max(widths[column], row.at(column).size());
      if (parse_number(row[column])) numeric[column] = true;
    }
  }
  std::string text;
  for (const Cells& row : rows) {
    for (std::size_t column = 0; column < columns; ++column) {
      text += numeric[column] ? fmt::format("{:>{}}  ", row[column], widths[column])
                              : fmt::format("{:<{}}  ", row[column], widths[column]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace nbodymark
