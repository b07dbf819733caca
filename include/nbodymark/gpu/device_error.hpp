#pragma once

#include "nbodymark/core/error.hpp"

namespace nbodymark::gpu {

/// A call of CUDA or NCCL failed. The health job survives these, and other programs end.
class DeviceError : public Error {
 public:
  explicit DeviceError(const std::string& message) : Error(ExitCode::failed, message) {}
};

/// Runs `work`, and returns the text of its DeviceError, or an empty text if it threw none.
std::string device_error_of(const auto& work) {
  try {
    work();
    return "";
  } catch (const DeviceError& error) {
    return error.what();
  }
}

}  // namespace nbodymark::gpu
