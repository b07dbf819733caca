#pragma once

#include <string>
#include <string_view>

#include "nbodymark/results/results.hpp"

namespace nbodymark {

/// Adds the rows of a prediction page of Argonne's MuMMI, saved as text or through a spreadsheet.
/// Returns false, and adds nothing, if the text has no such table.
bool read_mummi_page(std::string_view text, const std::string& path, Results& results);

}  // namespace nbodymark
