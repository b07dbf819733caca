#pragma once

#include <cstdint>

namespace nbodymark {

/// SplitMix64's output function (Steele, Lea and Flood 2014): one to one, and every input bit
/// reaches every output bit.
constexpr std::uint64_t mix(std::uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  return mix(mix(hash) ^ value);
}

}  // namespace nbodymark
