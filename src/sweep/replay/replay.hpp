#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "src/sweep/backends/backend.hpp"
#include "src/sweep/run/table.hpp"

namespace nbodymark {

/// Horovod's rule: neighbours join while their sum stays within the threshold, and a larger tensor
/// goes alone. Each group lists its tensors' bytes.
std::vector<std::vector<std::uint64_t>> fusion_groups(std::span<const std::uint64_t> tensor_bytes,
                                                      std::uint64_t threshold_bytes);

/// Wraps `real` to allreduce all the tensors, laid end to end, as a training step does. It makes
/// one call for each group, and copies a group of several into a fusion buffer and out again.
std::unique_ptr<SweepBackend> make_fusing_backend(SweepBackend& real, int local_ranks,
                                                  std::vector<std::vector<std::uint64_t>> groups);

std::unique_ptr<Table> make_step_table(const RunDescription& run);

}  // namespace nbodymark
