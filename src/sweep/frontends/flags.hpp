#pragma once

#include <span>
#include <string>
#include <string_view>

#include "nbodymark/core/command_line.hpp"
#include "src/sweep/run/request.hpp"

// What the command lines of all dialects share.
namespace nbodymark {

inline constexpr std::uint64_t kMostCalls = 10'000'000;  // each one's time may be kept
inline constexpr int kLargestWindow = 1 << 14;

inline constexpr const char* kExitCodes =
    "Exit codes: 0 success, 1 the run failed, 2 bad usage or input, 3 wrong data or a slow pair.";

/// MPI_CHAR, as IMB and OSU call it.
inline constexpr DataType kChar{TypeId::int8, "char", 1, 0};

/// --transport, --trials, --output, --label, and the time-out under these names.
void add_own_flags(CommandLine& line, SweepRequest& request, std::string timeout_names);

/// Another tool's flag, which is accepted only with the values that match our behaviour.
struct FixedFlag {
  std::string_view names;
  std::string_view values;  ///< blank-separated
};

void add_fixed_flags(CommandLine& line, std::string_view tool, std::span<const FixedFlag> flags);

/// Whether the argument after this one is the user's text, whatever it looks like.
bool takes_text(std::string_view argument);

/// Throws a usage error that names the first argument among `tool`'s `flags`.
void refuse_unsupported(std::span<const std::string> arguments, std::string_view tool,
                        std::string_view flags);

}  // namespace nbodymark
