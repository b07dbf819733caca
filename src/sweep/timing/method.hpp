#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/core/names.hpp"
#include "nbodymark/schema/case_options.hpp"
#include "nbodymark/transport/transport.hpp"
#include "src/sweep/benchmarks/messaging.hpp"

namespace nbodymark {

inline constexpr std::array<Named<WindowKind>, 3> kWindowKinds{{{WindowKind::allocate, "allocate"},
                                                                {WindowKind::create, "create"},
                                                                {WindowKind::dynamic, "dynamic"}}};
inline constexpr std::array<Named<Sync>, 6> kSyncs{{{Sync::flush, "flush"},
                                                    {Sync::flush_local, "flush_local"},
                                                    {Sync::lock, "lock"},
                                                    {Sync::lock_all, "lock_all"},
                                                    {Sync::pscw, "pscw"},
                                                    {Sync::fence, "fence"}}};

/// IMB's -iter, -time and -iter_policy.
struct RepetitionRule {
  std::uint64_t most = 1000;
  std::uint64_t volume_bytes = 40 << 20;
  double seconds = 10;
  bool multiple_of_ranks = false;  ///< instead of the limits on volume and time

  [[nodiscard]] std::uint64_t calls_for(std::uint64_t bytes, std::uint64_t largest_bytes, int ranks,
                                        double call_seconds) const {
    if (multiple_of_ranks) {
      const auto largest = static_cast<double>(std::max<std::uint64_t>(largest_bytes, 1));
      const auto calls = std::llround(static_cast<double>(most) * largest /
                                      (ranks * static_cast<double>(bytes) + largest));
      return std::max<std::uint64_t>(calls / ranks, 1) * ranks;
    }
    const auto affordable = static_cast<std::uint64_t>(std::min(1 + seconds / call_seconds, 1e18));
    return std::min(bytes == 0 ? most : std::clamp<std::uint64_t>(volume_bytes / bytes, 1, most),
                    affordable);
  }
};

/// The counts for sizes above a limit.
struct LargeSizes {
  std::uint64_t above_bytes;
  std::uint64_t iterations;
  std::uint64_t warmup_calls;
};

struct OffCache {
  double cache_mib = 8;
  std::size_t line_bytes = 64;
};

/// Whose times give the overlap of a non-blocking call with computation, if that is measured.
/// Under `target`, rank 1 alone computes.
enum class OverlapRule { none, slowest_rank, mean_of_ranks, target };

/// Whose times count. The others only answer.
enum class TimedRanks { all, first_half, first };

/// How a benchmark is timed and checked.
struct Method {
  // The CSV stores these, so that readers never pool unlike rows.
  std::string timing;
  CaseOptions options;
  std::string program;  ///< of OSU's, whose loops differ from each other and from IMB's

  Messaging messaging;

  bool clocks_each_call = false;  ///< and otherwise the whole loop
  int barriers = 0;               ///< untimed, after each clocked call
  bool samples_calls = false;     ///< a loop timed as a whole runs again for percentiles
  bool keeps_single_calls = false;
  bool finds_late_rank = true;  ///< where each call is clocked after a barrier
  TimedRanks timed_ranks = TimedRanks::all;
  bool counts_clock_readings =
      false;        ///< the time is the whole loop's, though each call is clocked
  int threads = 1;  ///< that share out a process's GPUs in a loop
  Registration registration = Registration::none;
  double spread = 0;  ///< see Call
  std::uint64_t graph_launches = 0;
  std::uint64_t batch_calls = 1;  ///< in each iteration
  bool waits_each_call = false;
  bool timed_barrier = false;  ///< after that wait
  OverlapRule overlap = OverlapRule::none;
  int polls = 0;                 ///< spread through the computation
  bool overlaps_as_osu = false;  ///< with a warm-up, a barrier, and more clock readings
  bool shifts_overlapped_root = false;

  RepetitionRule repetitions;
  std::optional<std::uint64_t> iterations;  ///< instead of that rule
  std::optional<std::uint64_t> warmup_calls;
  std::optional<LargeSizes> large;
  std::uint64_t check_passes = 1;
  bool checks_each_call = false;  ///< of those that are clocked singly, and not only the last
  std::uint64_t first_pass = 0;   ///< each pass has its own data

  std::vector<bool> in_place{false};  ///< the placements, in turn
  bool slides_by_message = false;     ///< within the largest size's buffer
  std::optional<OffCache> off_cache;
  std::size_t alignment_bytes = 1;
  int spare_buffers = 0;  ///< as long as the longer one, for calls that replace the operation's
  bool root_shift = false;
};

}  // namespace nbodymark
