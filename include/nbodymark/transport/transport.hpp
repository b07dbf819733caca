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
};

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
