#include "nbodymark/gpu/buffer_pool.hpp"

namespace nbodymark::gpu {

Buffer BufferPool::allocate(const Queue& queue, std::size_t bytes) {
  // The driver maps large buffers in such pages anyway, and nearly equal lengths then fit each
  // other.
  constexpr std::size_t kPageBytes = std::size_t{2} << 20;
  if (bytes == 0) return no_buffer();
  auto fitting = idle_.lower_bound(bytes);
  if (fitting == idle_.end()) {
    if (bytes > kPageBytes) bytes = (bytes + kPageBytes - 1) / kPageBytes * kPageBytes;
    fitting = idle_.emplace(bytes, allocator_(queue, bytes));
  }
  const std::size_t length = fitting->first;
  std::byte* const data = fitting->second.get();
  queue.fill_with_zeros(data, bytes);
  in_use_.emplace(data, std::move(idle_.extract(fitting).mapped()));
  return {data, [this, length](const std::byte* released) {
            auto entry = in_use_.extract(released);
            if (keeps_) idle_.emplace(length, std::move(entry.mapped()));
          }};
}

}  // namespace nbodymark::gpu
