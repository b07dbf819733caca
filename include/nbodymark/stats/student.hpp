#pragma once

#include <cstddef>

namespace nbodymark {

/// The value that Student's t passes, on either side, with that chance.
double student_quantile(double alpha, std::size_t degrees_of_freedom);

}  // namespace nbodymark
