#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "nbodymark/table/table_reader.hpp"

namespace nbodymark {

struct CountedRows {
  std::string text;  ///< the file's, with the leading numbers' lines empty, up to the last row
  std::string note;  ///< for the user
};

/// Many formats begin with a few numbers, such as a snapshot's number, the count of bodies and the
/// time. Nothing if `text` does not; a usage error if none of them counts the rows that follow.
std::optional<CountedRows> find_counted_rows(std::string_view text, const TableReader& table);

}  // namespace nbodymark
