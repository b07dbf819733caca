#pragma once

#include <functional>
#include <map>

#include "nbodymark/gpu/queue.hpp"

namespace nbodymark::gpu {

/// The buffers that NCCL is given on one GPU. NCCL registers those of a captured call, releases
/// that registration late, and uses it again if the address recurs. So once a graph may have used a
/// buffer, it must not be freed before the communicator is. The pool must outlive both.
class BufferPool {
 public:
  /// Gives new memory on the queue's GPU.
  using Allocator = std::function<Buffer(const Queue& queue, std::size_t bytes)>;

  explicit BufferPool(Allocator allocator = &Queue::allocate) : allocator_(std::move(allocator)) {}
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;

  /// Filled with zeros.
  [[nodiscard]] Buffer allocate(const Queue& queue, std::size_t bytes);

  /// From now on, a buffer that is released is kept for a later allocate().
  void keep_buffers() { keeps_ = true; }

 private:
  Allocator allocator_;
  bool keeps_ = false;
  std::multimap<std::size_t, Buffer> idle_;  ///< by length
  std::map<const std::byte*, Buffer> in_use_;
};

}  // namespace nbodymark::gpu
