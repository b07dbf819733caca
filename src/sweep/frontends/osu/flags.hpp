#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/sweep/run/request.hpp"

namespace nbodymark {

struct OsuCall {
  std::string name;  ///< without "osu_"
  std::vector<std::string> arguments;
};

/// Returns the call if `only` is one of OSU's names, or the arguments hold --format osu.
std::optional<OsuCall> as_osu_call(std::span<const std::string> arguments, std::string_view only);

/// As parse_sweep_flags.
std::optional<std::string> parse_osu_flags(std::span<const std::string> arguments,
                                           std::string_view program, SweepRequest& request);

}  // namespace nbodymark
