#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>

#include "nbodymark/core/buffer.hpp"
#include "nbodymark/gpu/handles.hpp"

namespace nbodymark::gpu {

/// One GPU, and the stream that orders a rank's work on it.
class Queue {
 public:
  explicit Queue(int ordinal);

  /// Makes this GPU current, which kernel launches need. The other methods do so themselves.
  void activate() const;
  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }
  [[nodiscard]] int attribute(cudaDeviceAttr which) const;
  [[nodiscard]] double free_bytes() const;

  /// Filled with zeros.
  [[nodiscard]] Buffer allocate(std::size_t bytes) const;
  void fill_with_zeros(std::byte* data, std::size_t bytes) const;
  void upload(std::byte* to, std::span<const std::byte> from) const;
  void download(std::span<std::byte> to, const std::byte* from) const;

  /// Waits for all queued work. Meanwhile it runs the watchers, which throw if the work cannot end.
  void wait() const;
  std::map<const void*, std::function<void()>> watchers;  ///< by owner

 private:
  int ordinal_;
  int multiprocessors_ = 0;
  Stream stream_;
};

/// Runs every queue's watchers, since one GPU's error may be what another waits for.
void wait_for_all(std::span<const Queue> queues);

/// When a CUDA graph is uploaded to its GPU.
enum class Upload { now, at_first_launch };

/// Captures what `calls` queues, without running it. The result launches one graph for each queue.
std::function<void()> record_graphs(std::span<Queue> queues, const std::function<void()>& calls,
                                    Upload upload);

}  // namespace nbodymark::gpu
