#pragma once

#include <string>
#include <string_view>

#include "nbodymark/core/text.hpp"

namespace nbodymark {

/// The `isa` column has Highway's names, in which AVX-512 is AVX3.
inline std::string isa_for_people(std::string_view isa) {
  constexpr std::string_view kHighways = "avx3";
  return lower_case(isa).starts_with(kHighways)
             ? "AVX-512" + std::string(isa.substr(kHighways.size()))
             : std::string(isa);
}

}  // namespace nbodymark
