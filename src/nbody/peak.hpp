#pragma once

#include "nbodymark/comm/communicator.hpp"
#include "nbodymark/nbody/device.hpp"

namespace nbodymark {

/// Collective. The flops a second of all the ranks' devices, which run nothing but multiply-adds,
/// all at once. It takes about 10 ms.
double measure_peak_flops(const Communicator& ranks, Device& device);

}  // namespace nbodymark
