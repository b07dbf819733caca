#pragma once

#include <cstddef>
#include <cstdint>

#include "nbodymark/nbody/body.hpp"

namespace nbodymark {

/// No generated body lies further out.
inline constexpr double kPlummerRadius = 32;

/// Bodies [begin, end) of a Plummer sphere in Hénon units. Each depends only on the seed, `total`
/// and its index, and is made with correctly rounded operations, so its bits are the same anywhere.
Bodies plummer_bodies(std::uint64_t seed, std::size_t total, std::size_t begin, std::size_t end);

}  // namespace nbodymark
