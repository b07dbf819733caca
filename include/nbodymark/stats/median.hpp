#pragma once

#include <vector>

namespace nbodymark {

/// The median of at least one value.
double median(std::vector<double> values);

}  // namespace nbodymark
