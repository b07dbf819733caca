#pragma once

#include <cstdint>
#include <string>

#include "nbodymark/nbody/trial.hpp"
#include "nbodymark/schema/nbody_row.hpp"

namespace nbodymark {

NbodyRow make_row(const CaseContext& context, const Preparation& preparation,
                  const Measurement& result, std::uint64_t trial, const std::string& run_id);

}  // namespace nbodymark
