#include "nbodymark/gpu/queue.hpp"

#include <thread>
#include <vector>

#include "nbodymark/core/quantity.hpp"
#include "nbodymark/gpu/device_error.hpp"

namespace nbodymark::gpu {

Queue::Queue(int ordinal) : ordinal_(ordinal) {
  activate();
  multiprocessors_ = attribute(cudaDevAttrMultiProcessorCount);
  stream_ = make_stream();
}

void Queue::activate() const { check(cudaSetDevice(ordinal_), "cudaSetDevice"); }

int Queue::attribute(cudaDeviceAttr which) const {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, ordinal_), "cudaDeviceGetAttribute");
  return value;
}

double Queue::free_bytes() const {
  activate();
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return static_cast<double>(free);
}

Buffer Queue::allocate(std::size_t bytes) const {
  if (bytes == 0) return no_buffer();
  activate();
  void* data = nullptr;
  const cudaError_t error = cudaMalloc(&data, bytes);
  if (error == cudaErrorMemoryAllocation) {
    throw DeviceError(fmt::format("GPU {} has no room for {} more; ask for a smaller size",
                                  ordinal_, format_bytes(static_cast<double>(bytes))));
  }
  check(error, "cudaMalloc");
  Buffer buffer(static_cast<std::byte*>(data),
                [](std::byte* owned) { Release<cudaFree>()(owned); });
  fill_with_zeros(buffer.get(), bytes);
  return buffer;
}

void Queue::fill_with_zeros(std::byte* data, std::size_t bytes) const {
  activate();
  check(cudaMemsetAsync(data, 0, bytes, stream_.get()), "cudaMemsetAsync");
  wait();
}

void Queue::upload(std::byte* to, std::span<const std::byte> from) const {
  activate();
  check(cudaMemcpyAsync(to, from.data(), from.size(), cudaMemcpyHostToDevice, stream_.get()),
        "cudaMemcpyAsync");
  wait();
}

void Queue::download(std::span<std::byte> to, const std::byte* from) const {
  activate();
  wait();  // a copy to pageable memory would block, out of the watchers' sight
  check(cudaMemcpyAsync(to.data(), from, to.size(), cudaMemcpyDeviceToHost, stream_.get()),
        "cudaMemcpyAsync");
  wait();
}

void Queue::wait() const { wait_for_all({this, 1}); }

void wait_for_all(std::span<const Queue> queues) {
  for (bool busy = true; busy;) {
    busy = false;
    for (const Queue& queue : queues) {
      const cudaError_t state = cudaStreamQuery(queue.stream().get());
      if (state != cudaErrorNotReady) {
        check(state, "work on the GPU");
        continue;
      }
      busy = true;
      for (const auto& [owner, watcher] : queue.watchers) watcher();
    }
    // NCCL's proxy thread, which drives the network, may have no other CPU than this one.
    if (busy) std::this_thread::yield();
  }
}

std::function<void()> record_graphs(std::span<Queue> queues, const std::function<void()>& calls,
                                    Upload upload) {
  for (const Queue& queue : queues) {
    queue.activate();
    // Thread-local, because NCCL's own threads make calls that a global capture forbids.
    check(cudaStreamBeginCapture(queue.stream().get(), cudaStreamCaptureModeThreadLocal),
          "cudaStreamBeginCapture");
  }
  try {
    calls();
  } catch (const DeviceError&) {
    // An open capture would make this thread's later calls fail, on other GPUs too.
    for (const Queue& queue : queues) {
      cudaGraph_t graph = nullptr;
      if (cudaStreamEndCapture(queue.stream().get(), &graph) == cudaSuccess)
        cudaGraphDestroy(graph);
    }
    throw;
  }
  std::vector<Owned<cudaGraph_t, cudaGraphDestroy>> graphs;
  for (const Queue& queue : queues) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(queue.stream().get(), &graph), "cudaStreamEndCapture");
    graphs.emplace_back(graph);
  }

  const auto ready = std::make_shared<std::vector<Owned<cudaGraphExec_t, cudaGraphExecDestroy>>>();
  for (std::size_t at = 0; at < queues.size(); ++at) {
    queues[at].activate();
    cudaGraphExec_t executable = nullptr;
    // Without the flag, a graph's kernels all take the priority of the stream that launches it.
    check(cudaGraphInstantiateWithFlags(&executable, graphs[at].get(),
                                        cudaGraphInstantiateFlagUseNodePriority),
          "cudaGraphInstantiateWithFlags");
    ready->emplace_back(executable);
    if (upload == Upload::at_first_launch) continue;
    check(cudaGraphUpload(executable, queues[at].stream().get()), "cudaGraphUpload");
    queues[at].wait();
  }
  return [queues, ready] {
    for (std::size_t at = 0; at < queues.size(); ++at) {
      if (queues.size() > 1) queues[at].activate();
      check(cudaGraphLaunch((*ready)[at].get(), queues[at].stream().get()), "cudaGraphLaunch");
    }
  };
}

}  // namespace nbodymark::gpu
