#pragma once

#include <array>

#include "kernels/work.hpp"
#include "nbodymark/core/names.hpp"

namespace nbodymark {

inline constexpr std::array<Named<Precision>, 2> kPrecisions{
    {{Precision::fp64, "fp64"}, {Precision::fp32, "fp32"}}};

constexpr double unit_roundoff(Precision precision) {
  return precision == Precision::fp64 ? 0x1p-53 : 0x1p-24;
}

constexpr double rounded_to(Precision precision, double value) {
  return precision == Precision::fp64 ? value : static_cast<float>(value);
}

}  // namespace nbodymark
