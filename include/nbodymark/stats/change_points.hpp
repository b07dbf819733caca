#pragma once

#include <cstddef>
#include <vector>

namespace nbodymark {

/// Where a series of values above 0 moves to another level and stays there: the index of the first
/// value of each new level, in order. A level lasts three values, or two at either end, and lies
/// 10% from the one before.
std::vector<std::size_t> change_points(const std::vector<double>& values);

}  // namespace nbodymark
