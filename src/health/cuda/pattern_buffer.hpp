#pragma once

#include <functional>
#include <string>

#include "kernels/cuda/kernels.hpp"
#include "nbodymark/gpu/queue.hpp"
#include "src/health/gpus.hpp"

namespace nbodymark {

/// Memory on a GPU, which the GPU itself fills with a pattern and checks. The queue must outlive
/// it.
class PatternBuffer {
 public:
  PatternBuffer(const gpu::Queue& queue, std::size_t bytes);

  [[nodiscard]] std::byte* data() const { return memory_.get(); }

  /// These two only queue their work.
  void write(gpu::WordPattern pattern) const;
  void check(gpu::WordPattern pattern) const;

  /// Waits for the checks so far. If any failed, it says how many words were wrong `where`.
  [[nodiscard]] std::string fault(std::string_view where) const;

 private:
  const gpu::Queue& queue_;
  Buffer memory_;
  Buffer wrong_words_;
  std::span<std::uint64_t> words_;
};

/// No two words of it are equal, since its factor is odd.
gpu::WordPattern pattern_for(std::uint64_t seed, int trial);

/// The size of a copy or an allreduce. It is well beyond the GPU's cache, and equal for one model.
std::size_t transfer_bytes(const HostGpu& gpu);

/// Waits for what `work` queues, and gives its rate by the GPU's own clock.
double queued_gbs(const gpu::Queue& queue, double bytes, const std::function<void()>& work);

}  // namespace nbodymark
