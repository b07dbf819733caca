#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "src/sweep/timing/lateness.hpp"
#include "src/sweep/timing/series.hpp"

namespace nbodymark {

struct CallTimes {
  std::uint64_t iterations = 0;

  // Over the processes' means.
  double first_us = 0;
  double least_us = 0;
  double most_us = 0;
  double mean_us = 0;

  // Over calls, each at its slowest process.
  std::optional<double> p50_us;
  std::optional<double> p99_us;
};

/// A non-blocking call's mean times when a computation runs between its start and its wait.
struct Overlap {
  double pure_us = 0;  ///< without one
  double overall_us = 0;
  double start_us = 0;
  double compute_us = 0;
  double poll_us = 0;
  double wait_us = 0;
  double percent = 0;
  bool is_resolved = false;  ///< by the clock
};

/// What some processes measured.
struct GroupResult {
  CallTimes times;
  std::optional<Overlap> overlap;
};

/// One size in one placement, over all groups.
struct CallResult : GroupResult {
  Size size{};
  bool in_place = false;
  std::vector<GroupResult> by_group;  ///< if each is reported
  std::vector<double> call_us;  ///< if kept: by call, with any computation, the processes' mean
  std::optional<Lateness> late;

  std::vector<std::uint64_t> wrong_by_rank;  ///< most elements in one check; empty if unchecked

  [[nodiscard]] std::optional<std::uint64_t> wrong() const {
    if (wrong_by_rank.empty()) return std::nullopt;
    std::uint64_t total = 0;
    for (const std::uint64_t elements : wrong_by_rank) total += elements;
    return total;
  }
};

}  // namespace nbodymark
