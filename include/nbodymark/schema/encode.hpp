#pragma once

#include <bit>
#include <cstdint>

#include "nbodymark/schema/data_types.hpp"

namespace nbodymark {

/// The bits of `value` in that type, rounded to nearest. For a floating-point type it must be 0 or
/// in the normal range, and for an integer type a whole number that is not negative.
constexpr std::uint64_t encode(double value, const DataType& type) {
  if (type.exponent_bits == 0 || value == 0) return static_cast<std::uint64_t>(value);
  const auto bits = std::bit_cast<std::uint64_t>(value);
  if (type.bytes == sizeof(double)) return bits;
  const std::uint64_t sign = bits >> 63 << (8 * type.bytes - 1);
  const std::uint64_t magnitude = bits << 1 >> 1;
  const int dropped = 52 - (8 * static_cast<int>(type.bytes) - 1 - type.exponent_bits);
  const std::uint64_t rebias = 1024 - (std::uint64_t{1} << (type.exponent_bits - 1));
  return sign | (magnitude - (rebias << 52) + (std::uint64_t{1} << (dropped - 1))) >> dropped;
}

}  // namespace nbodymark
