#pragma once

#include <cstddef>

namespace nbodymark {

/// The two-sided critical value of Student's t at that significance level.
double student_quantile(double alpha, std::size_t degrees_of_freedom);

}  // namespace nbodymark
