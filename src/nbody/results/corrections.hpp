#pragma once

#include <map>
#include <memory>
#include <string>

#include "nbodymark/schema/nbody_row.hpp"
#include "nbodymark/session/session.hpp"

// Changes to the status of n-body rows that are already written.
namespace nbodymark {

/// What tells a row from all others in its file, wherever it has moved to.
std::string row_identity(ResultReader& row);
std::string row_identity(const NbodyRow& row);

/// The row as it reads back from a file.
std::unique_ptr<ResultReader> read_back(const NbodyRow& row);

/// Sets the status of these rows, by their identities, with one atomic change of the file.
void correct_statuses(Session& session, const std::map<std::string, bool>& is_wrong);

}  // namespace nbodymark
