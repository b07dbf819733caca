#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace nbodymark::test {

struct Row {
  std::map<std::string, std::string> cells;

  const std::string& operator[](const std::string& column) const { return cells.at(column); }
  [[nodiscard]] double number(const std::string& column) const;
};

using Rows = std::vector<Row>;

/// Strict RFC 4180 with a header. It shares nothing with the product's reader, which it checks.
Rows parse_csv(const std::string& text);

using Texts = std::set<std::string>;

Texts distinct(const Rows& rows, const std::string& column);
Rows where(const Rows& rows, const std::string& column, const std::string& value);

}  // namespace nbodymark::test
