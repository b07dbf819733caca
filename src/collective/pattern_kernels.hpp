#pragma once

#include <cuda_runtime_api.h>

#include "nbodymark/collective/pattern.hpp"

namespace nbodymark::gpu {

cudaError_t fill_stretch(cudaStream_t stream, const Stretch& stretch, bool as_poison);

/// Adds to a counter on the device.
cudaError_t count_wrong_in(cudaStream_t stream, const Stretch& stretch, unsigned long long* wrong);

}  // namespace nbodymark::gpu
