#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace nbodymark {

/// IMB's -iter and -time.
struct RepetitionRule {
  std::uint64_t most = 1000;
  std::uint64_t volume_bytes = 40 << 20;
  double seconds = 10;

  /// Before the limit on time.
  [[nodiscard]] std::uint64_t calls_for(std::uint64_t bytes) const {
    return bytes == 0 ? most : std::clamp<std::uint64_t>(volume_bytes / bytes, 1, most);
  }
};

struct OffCache {
  double cache_mib = 8;
  std::size_t line_bytes = 64;
};

/// How a benchmark is timed and checked.
struct Method {
  // As the CSV names it, so that readers never pool unlike rows.
  std::string timing;
  std::vector<std::string> options;

  bool clocks_each_call = false;  ///< and otherwise the whole loop
  int barriers = 0;               ///< untimed, after each clocked call
  bool samples_calls = false;     ///< a second loop for percentiles, if the first has one clock
  std::uint64_t graph_launches = 0;

  RepetitionRule repetitions;
  std::optional<std::uint64_t> iterations;  ///< instead of that rule
  std::optional<std::uint64_t> warmup_calls;
  std::uint64_t check_passes = 1;

  std::vector<bool> in_place{false};  ///< the placements, in turn
  bool slides_by_message = false;     ///< within the largest size's buffer
  std::optional<OffCache> off_cache;
  bool root_shift = false;
};

}  // namespace nbodymark
