#pragma once

#include <cstdint>
#include <string>

#include "nbodymark/nbody/trial.hpp"
#include "nbodymark/schema/nbody_row.hpp"

namespace nbodymark {

/// What ran and where, with no results yet.
NbodyRow blank_row(const Job& job, const NbodyOptions& options, const BodySource& source,
                   const Case& shape);

NbodyRow make_row(const CaseContext& context, const Preparation& preparation,
                  const Measurement& result, std::uint64_t trial, const std::string& run_id);

}  // namespace nbodymark
