#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "nbodymark/table/cells.hpp"

namespace nbodymark {

/// What stands in brackets or after a slash in a column's name, as in "x [AU]" and "x/AU".
std::string unit_in_brackets(std::string_view name);

/// Where a table keeps mass, x, y, z, vx, vy and vz.
struct BodyColumns {
  static constexpr std::size_t kFields = 7;

  explicit BodyColumns(const Cells& names);

  /// How many of the seven the names hold.
  [[nodiscard]] std::size_t recognised() const;

  std::array<std::optional<std::size_t>, kFields> column_of;
  std::array<std::string, kFields> unit_of;  ///< as the name has it; empty if it has none
  std::string fault;  ///< why these names do not describe bodies; empty if they do
};

}  // namespace nbodymark
