#pragma once

#include <thread>

#include "nbodymark/power/nvml.hpp"
#include "src/health/inventory/readings.hpp"

namespace nbodymark::inventory {

/// The GPUs that NVML shows to this process. Without NVML there are none.
class NvidiaGpus {
 public:
  NvidiaGpus();

  void read(Snapshot& snapshot) const;

  /// NVML gives only the throttle reasons of the moment, so a thread polls them from now on.
  void watch_throttling();
  /// Ends the polling, and gives every reason that was seen.
  Readings throttle_reasons();

 private:
  struct Gpu {
    std::string part;
    void* device = nullptr;
    int code = 0;  ///< with which NVML gave or refused the device
    std::optional<unsigned long long> reasons;
  };

  void read(const Gpu& gpu, Snapshot& snapshot) const;
  void poll();

  Nvml nvml_;
  std::vector<Gpu> gpus_;
  std::jthread poller_;
};

}  // namespace nbodymark::inventory
