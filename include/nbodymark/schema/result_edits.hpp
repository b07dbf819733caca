#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "nbodymark/schema/result_reader.hpp"

// Changes to the text of a comma-separated result file, which leave all its other cells as they
// are.
namespace nbodymark {

/// Adds those columns at the end of the header, and empty cells to each whole row.
std::string with_columns_added(std::string_view text, const std::string& file_name, ResultKind kind,
                               const Cells& names);

/// Gets the reader at each row, and returns the new cell if the row is to have one.
using NewCell = std::function<std::optional<std::string>(ResultReader& row)>;

std::string with_cells_changed(std::string_view text, const std::string& file_name, ResultKind kind,
                               std::string_view column, const NewCell& new_cell);

}  // namespace nbodymark
