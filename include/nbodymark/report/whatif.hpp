#pragma once

#include "nbodymark/report/document.hpp"
#include "nbodymark/results/results.hpp"

namespace nbodymark {

/// Predicts each profiled run's time on the network of sweep `to`. Sweep `from` is of the network
/// on which it was profiled.
Document what_if(const Results& profile, const Results& from, const Results& to,
                 Messages& messages);

}  // namespace nbodymark
