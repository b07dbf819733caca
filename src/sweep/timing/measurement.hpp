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

/// One size in one placement.
struct CallResult {
  Size size{};
  bool in_place = false;
  CallTimes times;
  std::optional<Lateness> late;

  std::vector<std::uint64_t> wrong_by_rank;  ///< elements; empty if unchecked

  [[nodiscard]] std::optional<std::uint64_t> wrong() const {
    if (wrong_by_rank.empty()) return std::nullopt;
    std::uint64_t total = 0;
    for (const std::uint64_t elements : wrong_by_rank) total += elements;
    return total;
  }
};

}  // namespace nbodymark
