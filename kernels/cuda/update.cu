// The integrators' updates. A stage's go in one launch, since at small N launches are the cost.

#include <algorithm>

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/launch.cuh"

namespace nbodymark::gpu {
namespace {

constexpr int kThreads = 128;
constexpr std::size_t kMostUpdates = 5;

struct Updates {
  Update list[kMostUpdates];
  std::size_t count;
  std::size_t reals;
};

template <class T>
__global__ void update_kernel(const Updates updates) {
  const std::size_t at = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (at >= updates.reals) return;
#pragma unroll
  for (std::size_t index = 0; index < kMostUpdates; ++index) {
    if (index >= updates.count) break;
    const Update& update = updates.list[index];
    T value = update.base != nullptr ? reinterpret_cast<const T*>(update.base)[at] : 0;
    if (update.term != nullptr)
      value += static_cast<T>(update.factor) * reinterpret_cast<const T*>(update.term)[at];
    reinterpret_cast<T*>(update.out)[at] = value;
  }
}

}  // namespace

cudaError_t apply_updates(const Target& target, std::span<const Update> updates,
                          Precision precision, std::size_t reals) {
  cudaError_t error = cudaSuccess;
  while (!updates.empty() && error == cudaSuccess) {
    Updates batch{{}, updates.size() < kMostUpdates ? updates.size() : kMostUpdates, reals};
    std::copy_n(updates.begin(), batch.count, batch.list);
    updates = updates.subspan(batch.count);
    error = launch(precision == Precision::fp64 ? update_kernel<double> : update_kernel<float>,
                   blocks_for(reals, kThreads), kThreads, target.stream, batch);
  }
  return error;
}

cudaError_t find_kernel_image() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(update_kernel<float>));
}

}  // namespace nbodymark::gpu
