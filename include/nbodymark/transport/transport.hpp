#pragma once

#include <cstddef>
#include <span>

#include "nbodymark/schema/data_types.hpp"

namespace nbodymark {

struct Message {
  std::byte* data;
  std::size_t bytes;
  int peer;
};

/// One rank's part in a collective. In place, the shorter buffer lies within the longer.
struct Call {
  std::byte* send;
  std::byte* receive;
  std::size_t block_elements;
  DataType type = kDataTypes.front();
  Reduction reduction = Reduction::none;
  int root = 0;
  bool in_place = false;
  int short_blocks = 0;  ///< the last ranks' blocks of a reduce-scatter, which lack one element
  double spread = 0;     ///< see uneven_elements()
};

/// What one rank sends to another in an alltoallv. As in nccl-tests, a share `spread` of the data
/// is dealt out by the distance round the ring, and each block is rounded down to 16 bytes.
inline std::size_t uneven_elements(const Call& call, int from, int to, int ranks) {
  if (call.spread == 0 || ranks == 1) return call.block_elements;
  const auto total_bytes = static_cast<double>(call.block_elements * call.type.bytes * ranks);
  const double by_distance =
      (to - from + ranks) % ranks * total_bytes / (ranks * (ranks - 1.0) / 2);
  const double bytes = (1 - call.spread) * (total_bytes / ranks) + call.spread * by_distance;
  return static_cast<std::size_t>(bytes) / 16 * 16 / call.type.bytes;
}

/// How buffers are registered with NCCL, in the order of nccl-tests' -R.
enum class Registration { none, local, symmetric };

/// Moves buffers between the ranks of one communicator. Every call comes after the work that is
/// already queued on the device that holds the buffers, and before any that is queued later.
class Transport {
 public:
  virtual ~Transport() = default;

  /// `whole` gets every rank's `part`, of that many bytes, in the order of the ranks.
  virtual void all_gather(const std::byte* part, std::byte* whole, std::size_t bytes) = 0;

  /// Starts one batch, which later work overlaps. Messages between two ranks match in order.
  virtual void begin_transfers(std::span<const Message> sends,
                               std::span<const Message> receives) = 0;
  /// Lets the batch move without waiting for it: MPI may move nothing between calls.
  virtual void advance() = 0;
  /// After this, later work sees what was received and may overwrite what was sent.
  virtual void finish_transfers() = 0;
};

}  // namespace nbodymark
