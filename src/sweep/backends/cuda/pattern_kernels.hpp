#pragma once

#include <cuda_runtime_api.h>

#include "src/sweep/check/pattern.hpp"

namespace nbodymark::gpu {

cudaError_t fill_segment(cudaStream_t stream, const Segment& segment, bool as_poison);

/// Adds to a counter on the device.
cudaError_t count_wrong_in(cudaStream_t stream, const Segment& segment, unsigned long long* wrong);

}  // namespace nbodymark::gpu
