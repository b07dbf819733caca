// The integrators' updates. A stage's go in one launch, since at small N launches are the cost.

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/update.cuh"

namespace nbodymark::gpu {
namespace {

constexpr int kThreads = 128;

struct UpdateWork {
  Updates updates;
  std::size_t reals;
};

template <class T>
__global__ void update_kernel(const UpdateWork work) {
  const std::size_t at = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (at < work.reals) work.updates.apply<T>(at);
}

}  // namespace

cudaError_t apply_updates(const Target& target, std::span<const Update> updates,
                          Precision precision, std::size_t reals) {
  cudaError_t error = cudaSuccess;
  while (!updates.empty() && error == cudaSuccess) {
    const auto batch = updates.first(std::min(updates.size(), kMostUpdates));
    updates = updates.subspan(batch.size());
    error = launch(precision == Precision::fp64 ? update_kernel<double> : update_kernel<float>,
                   blocks_for(reals, kThreads), kThreads, target.stream,
                   UpdateWork{Updates::of(batch), reals});
  }
  return error;
}

cudaError_t find_kernel_image() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(update_kernel<float>));
}

}  // namespace nbodymark::gpu
