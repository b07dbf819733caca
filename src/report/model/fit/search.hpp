#pragma once

#include <span>

#include "src/report/model/fit/formula.hpp"

namespace nbodymark {

struct Point {
  Configuration configuration;
  double value;  ///< above 0
};

/// The least and the most of each parameter.
std::array<Configuration, 2> bounds_of(std::span<const Point> points);

/// The formula of a constant and up to three terms that best weighs relative error against
/// complexity. A parameter that does not vary among the points stays out of it.
Formula find_formula(std::span<const Point> points);

}  // namespace nbodymark
