#pragma once

#include <cstddef>
#include <vector>

namespace nbodymark {

/// Where a series of values above 0 moves to another level: the index of the first value of each
/// new level, in order. A level lasts two values or more, and lies 10% from the one before. A last
/// value that is back at the level before counts too.
std::vector<std::size_t> change_points(const std::vector<double>& values);

}  // namespace nbodymark
