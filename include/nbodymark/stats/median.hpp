#pragma once

#include <vector>

namespace nbodymark {

/// The median of at least one value.
double median(std::vector<double> values);

/// By nearest rank: the least of the values that at least `percent` of them do not exceed.
double percentile(std::vector<double> values, int percent);

}  // namespace nbodymark
