#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "nbodymark/table/cells.hpp"

namespace nbodymark {

/// Where a table keeps mass, x, y, z, vx, vy and vz.
struct BodyColumns {
  static constexpr std::size_t kFields = 7;

  explicit BodyColumns(const Cells& names);

  /// How many of the seven the names hold.
  [[nodiscard]] std::size_t recognised() const;

  std::array<std::optional<std::size_t>, kFields> column_of;
  std::string fault;  ///< why these names do not describe bodies; empty if they do
};

}  // namespace nbodymark
