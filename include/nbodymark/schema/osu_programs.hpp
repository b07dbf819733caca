#pragma once

#include <span>
#include <string_view>

namespace nbodymark {

/// Describes an OSU program, for both the code that prints its table and the code that imports it.
struct OsuProgram {
  std::string_view name;       ///< without "osu_"
  std::string_view operation;  ///< in the CSV
  /// Between "# OSU MPI" and " Test v7.4". "-CUDA" goes before its first blank.
  std::string_view title;
  bool on_all_pairs = false;  ///< rank r with rank r + ranks / 2
};

std::span<const OsuProgram> osu_programs();

}  // namespace nbodymark
