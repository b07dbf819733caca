#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

  std::string_view name;
  std::string cell;
};

template <class Text>
std::string join_fields(const std::vector<CsvField>& fields, Text CsvField::* part) {
  std::string line;
  for (const CsvField& field : fields) line.append(field.*part).push_back(',');
  line.pop_back();
  return line;
}

}  // namespace nbodymark
