#pragma once

#include <cstddef>
#include <span>

namespace nbodymark {

struct Message {
  std::byte* data;
  std::size_t bytes;
  int peer;
};

/// Moves buffers between the ranks of one communicator. Every call comes after the work that is
/// already queued on the device that holds the buffers.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Starts one batch. Messages between two ranks match in the order given.
  virtual void begin_transfers(std::span<const Message> sends,
                               std::span<const Message> receives) = 0;
  /// Lets the batch move without waiting for it: MPI may move nothing between calls.
  virtual void advance() = 0;
  /// After this, later work sees what was received and may overwrite what was sent.
  virtual void finish_transfers() = 0;

  virtual void all_gather(const std::byte* part, std::byte* whole, std::size_t part_bytes) = 0;
};

}  // namespace nbodymark
