#pragma once

#include <map>
#include <memory>
#include <string>

#include "nbodymark/schema/nbody_row.hpp"
#include "nbodymark/session/session.hpp"

// Changes to the status of n-body rows that are already written.
namespace nbodymark {

/// A row's cell in the column of that name, as this product would write it.
using CellOf = std::function<std::string(std::string_view column)>;
CellOf cells_of(const NbodyRow& row);

/// Identifies a row in its file, even if it has moved.
std::string row_identity(const CellOf& cell);

/// Sets the status of these rows, by their identities, with one atomic change of the file.
void correct_statuses(Session& session, const std::map<std::string, bool>& is_wrong);

}  // namespace nbodymark
