#pragma once

#include <cstddef>
#include <vector>

#include "nbodymark/collective/fabric.hpp"
#include "nbodymark/collective/options.hpp"

namespace nbodymark {

/// One operation, type, reduction and root on one communicator, over the sizes.
struct Series {
  const Operation* operation;
  int processes;
  int ranks;
  DataType type;
  Reduction reduction;
  int root;
  std::vector<std::size_t> block_elements;
  std::vector<std::size_t> too_large;  ///< default sizes that memory cannot hold, in the same unit

  std::optional<std::uint64_t> fusion_bytes;

  [[nodiscard]] std::size_t block_bytes(std::size_t elements) const {
    return elements * type.bytes;
  }
  [[nodiscard]] std::size_t total_bytes(std::size_t elements) const {
    return block_bytes(elements) * operation->total_blocks(ranks);
  }
};

/// All that a sweep will run, in order. `available_bytes` is the least that a rank has. Throws a
/// usage error for anything that was asked for and cannot run, and adds to `notes` what it leaves
/// out.
std::vector<Series> plan_sweep(const SweepOptions& options, const FabricKind& fabric, int processes,
                               double available_bytes, std::vector<std::string>& notes);

}  // namespace nbodymark
