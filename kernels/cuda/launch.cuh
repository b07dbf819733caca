#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace nbodymark::gpu {

inline constexpr int kWarp = 32;

constexpr unsigned blocks_for(std::size_t items, std::size_t per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

/// A call and not <<<>>>, so that tests can compile the kernels as C++.
template <class Arguments>
cudaError_t launch(void (*kernel)(Arguments), dim3 blocks, unsigned threads, cudaStream_t stream,
                   Arguments arguments) {
  if (blocks.x == 0 || blocks.y == 0) return cudaSuccess;
  void* pointer = &arguments;
  return cudaLaunchKernel(kernel, blocks, dim3(threads), &pointer, 0, stream);
}

template <class Arguments>
cudaError_t resident_blocks(void (*kernel)(Arguments), int threads, int& blocks) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks, reinterpret_cast<const void*>(kernel), threads, 0);
}

}  // namespace nbodymark::gpu
