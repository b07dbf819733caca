#pragma once

#include <string>
#include <vector>

#include "nbodymark/table/cells.hpp"

namespace nbodymark {

/// Rows of equal length, the headings first, as aligned text. Columns of numbers align right.
std::string aligned_table(const std::vector<Cells>& rows);

}  // namespace nbodymark
