#pragma once

#include "nbodymark/analysis/model_study.hpp"

namespace nbodymark {

/// Throws a usage error if the configuration changes a parameter that the data never varied.
void require_within_reach(const GroupModels& group, const Configuration& configuration,
                          const Cells& parameters);

/// Adds the rows of --predict, and marks the best. Returns how it reckoned the energy, if it could.
std::string add_requested_rows(GroupModels& group, const ModelColumns& columns,
                               const ModelOptions& options);

}  // namespace nbodymark
