#pragma once

#include <algorithm>

#include "kernels/cuda/kernels.hpp"

namespace nbodymark::gpu {

/// Updates as a kernel's argument.
struct Updates {
  /// Of at most kMostUpdates.
  static Updates of(std::span<const Update> given) {
    Updates updates{{}, given.size()};
    std::copy_n(given.begin(), given.size(), updates.list);
    return updates;
  }

  /// To one element of their blocks, in order.
  template <class T>
  __device__ void apply(std::size_t at) const {
#pragma unroll
    for (std::size_t index = 0; index < kMostUpdates; ++index) {
      if (index >= count) break;
      const Update& update = list[index];
      T value = update.base != nullptr ? reinterpret_cast<const T*>(update.base)[at] : 0;
      if (update.term != nullptr)
        value += static_cast<T>(update.factor) * reinterpret_cast<const T*>(update.term)[at];
      reinterpret_cast<T*>(update.out)[at] = value;
    }
  }

  Update list[kMostUpdates];
  std::size_t count;
};

}  // namespace nbodymark::gpu
