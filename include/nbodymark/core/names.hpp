#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {

/// The smallest row of a table of choices. The functions below take any row with these members.
template <class Id>
struct Named {
  Id id;
  std::string_view name;
};

template <class Table, class Id>
const auto& row_of(const Table& table, Id id) {
  for (const auto& row : table) {
    if (row.id == id) return row;
  }
  throw std::logic_error("a table of choices lacks a row");
}

template <class Table>
std::string list_names(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& row : table) names.emplace_back(row.name);
  return join(names, ", ");
}

/// The row that the user means, in any letter case; `what` names the flag in the error.
template <class Table>
const auto& row_named(const Table& table, std::string_view name, std::string_view what) {
  for (const auto& row : table) {
    if (lower_case(row.name) == lower_case(trim(name))) return row;
  }
  throw usage_error("{}: {} is not one of {}", what, quote_for_message(name), list_names(table));
}

/// The same, for a blank-separated list of choices.
inline std::string word_named(std::string_view words, std::string_view name,
                              std::string_view what) {
  std::vector<Named<int>> table;
  for (const std::string_view word : split(words, ' ')) table.push_back({0, word});
  return std::string(row_named(table, name, what).name);
}

}  // namespace nbodymark
