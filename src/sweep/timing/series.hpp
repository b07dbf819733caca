#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "src/sweep/benchmarks/benchmark.hpp"
#include "src/sweep/timing/method.hpp"

namespace nbodymark {

struct Size {
  std::size_t block_elements;
  std::uint64_t named_bytes;  ///< what the user's table calls it
  int short_blocks = 0;       ///< see Call

  bool operator==(const Size&) const = default;
};

/// One benchmark, method, type, reduction and root on one communicator, over the sizes.
struct Series {
  const Benchmark* benchmark;
  const Operation* operation;
  Method method;
  int processes;  ///< in each group
  int ranks;
  DataType type;
  Reduction reduction;
  int root;
  std::vector<Size> sizes;
  std::vector<Size> too_large;  ///< default sizes that memory cannot hold
  std::optional<std::uint64_t> fusion_bytes;
  int groups = 1;  ///< of consecutive processes, which run at once
  bool reports_each_group = false;

  [[nodiscard]] int all_processes() const { return groups * processes; }
  /// How many of a group's first processes have times that count.
  [[nodiscard]] int timed_processes() const {
    if (method.timed_ranks == TimedRanks::first) return 1;
    return method.timed_ranks == TimedRanks::all ? processes : processes / 2;
  }
  [[nodiscard]] int local_ranks() const { return ranks / processes; }
  [[nodiscard]] std::size_t block_bytes(const Size& size) const {
    return size.block_elements * type.bytes;
  }
  [[nodiscard]] std::size_t total_bytes(const Size& size) const {
    if (method.spread > 0) {
      const Call call{.block_elements = size.block_elements, .type = type, .spread = method.spread};
      std::size_t elements = 0;
      for (int to = 0; to < ranks; ++to) elements += uneven_elements(call, 0, to, ranks);
      return elements * type.bytes;
    }
    return block_bytes(size) * operation->total_blocks(ranks) - size.short_blocks * type.bytes;
  }
};

}  // namespace nbodymark
