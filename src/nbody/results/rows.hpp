#pragma once

#include "nbodymark/schema/nbody_row.hpp"
#include "src/nbody/verify/agreement.hpp"

namespace nbodymark {

/// What ran and where, with no results yet.
NbodyRow blank_row(const NbodyOptions& options, const BodySource& source, const Case& shape,
                   const Site& site);

void add_results(const Job& job, const NbodyOptions& options, const CopyResult& copy,
                 NbodyRow& row);

}  // namespace nbodymark
