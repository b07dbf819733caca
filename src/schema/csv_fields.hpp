#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/cells.hpp"

namespace nbodymark {

/// A column's name beside its value, so that header and rows come from one list.
struct CsvField {
  CsvField(std::string_view column, std::string_view text) : name(column), cell(text_cell(text)) {}
  CsvField(std::string_view column, double value) : name(column), cell(number_cell(value)) {}
  CsvField(std::string_view column, std::integral auto value)
      : name(column), cell(std::to_string(value)) {}
  template <class Value>
  CsvField(std::string_view column, const std::optional<Value>& value)
      : name(column), cell(value ? CsvField(column, *value).cell : "") {}

  std::string name;
  std::string cell;
};

inline std::string join_fields(const std::vector<CsvField>& fields, std::string CsvField::* part) {
  Cells cells;
  for (const CsvField& field : fields) cells.push_back(field.*part);
  return join(cells, ",");
}

}  // namespace nbodymark
