#include "src/health/cuda/pattern_buffer.hpp"

#include <algorithm>
#include <bit>

#include "nbodymark/core/hash.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {

PatternBuffer::PatternBuffer(const gpu::Queue& queue, std::size_t bytes)
    : queue_(queue),
      memory_(queue.allocate(bytes)),
      wrong_words_(queue.allocate(sizeof(unsigned long long))),
      words_(reinterpret_cast<std::uint64_t*>(memory_.get()), bytes / sizeof(std::uint64_t)) {}

void PatternBuffer::write(gpu::WordPattern pattern) const {
  queue_.activate();
  gpu::check(gpu::write_words(queue_.stream().get(), words_, pattern), "writing a pattern");
}

void PatternBuffer::check(gpu::WordPattern pattern) const {
  queue_.activate();
  gpu::check(gpu::check_words(queue_.stream().get(), words_, pattern,
                              reinterpret_cast<unsigned long long*>(wrong_words_.get())),
             "checking a pattern");
}

std::string PatternBuffer::fault(std::string_view where) const {
  unsigned long long wrong = 0;
  queue_.download(std::as_writable_bytes(std::span(&wrong, 1)), wrong_words_.get());
  return wrong == 0 ? ""
                    : fmt::format("{} wrong {}", counted(wrong, "word was", "words were"), where);
}

gpu::WordPattern pattern_for(std::uint64_t seed, int trial) { return {mix(seed, trial) | 1}; }

std::size_t transfer_bytes(const HostGpu& gpu) {
  return std::min(std::size_t{256} << 20, std::bit_floor(gpu.total_bytes / 8));
}

double queued_gbs(const gpu::Queue& queue, double bytes, const std::function<void()>& work) {
  const auto mark = [&] {
    queue.activate();
    gpu::Event event = gpu::make_event(true);
    gpu::check(cudaEventRecord(event.get(), queue.stream().get()), "cudaEventRecord");
    return event;
  };
  const gpu::Event start = mark();
  work();
  const gpu::Event end = mark();
  queue.wait();
  float milliseconds = 0;
  gpu::check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "cudaEventElapsedTime");
  return bytes / 1e6 / milliseconds;
}

}  // namespace nbodymark
