#include "src/health/gpus.hpp"

#include <algorithm>

#include "nbodymark/core/hash.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/gpu/assignment.hpp"
#include "nbodymark/gpu/queue.hpp"

namespace nbodymark {
namespace {

double best_gbs(std::size_t bytes, const std::function<void()>& copy) {
  double best = 0;
  for (int pass = 0; pass < 3; ++pass) {
    const Stopwatch stopwatch;
    copy();
    best = std::max(best, static_cast<double>(bytes) / stopwatch.seconds() / 1e9);
  }
  return best;
}

}  // namespace

std::vector<HostGpu> own_gpus(const Job& job) {
  std::vector<HostGpu> own;
  for (const auto& [number, info] : gpu::deal_all_gpus(job.host))
    own.push_back({number, info.ordinal, info.name, info.bus_id, info.multiprocessors,
                   gpu::skip_reason_for(info)});
  return own;
}

GpuCopies time_copies(const HostGpu& gpu, std::size_t bytes, std::uint64_t seed) {
  const gpu::Queue queue(gpu.ordinal);
  const Buffer on_gpu = queue.allocate(bytes);
  void* pinned = nullptr;
  gpu::check(cudaMallocHost(&pinned, bytes), "cudaMallocHost");
  const gpu::Owned<void*, cudaFreeHost> owner(pinned);
  const std::span words(static_cast<std::uint64_t*>(pinned), bytes / sizeof(std::uint64_t));

  const std::uint64_t first = mix(seed);
  for (std::size_t at = 0; at < words.size(); ++at) words[at] = mix(first + at);
  GpuCopies copies{best_gbs(bytes, [&] { queue.upload(on_gpu.get(), std::as_bytes(words)); })};
  for (std::uint64_t& word : words) word = ~word;
  copies.from_gpu_gbs =
      best_gbs(bytes, [&] { queue.download(std::as_writable_bytes(words), on_gpu.get()); });
  std::uint64_t next = first;
  copies.is_right =
      std::ranges::all_of(words, [&](std::uint64_t word) { return word == mix(next++); });
  return copies;
}

}  // namespace nbodymark
