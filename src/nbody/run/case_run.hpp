#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "src/nbody/engine/simulation.hpp"
#include "src/nbody/run/trial.hpp"

namespace nbodymark {

/// A case at its initial state.
struct CaseRun {
  explicit CaseRun(const CaseContext& context, bool takes_steps = true);

  /// Calls `body` with the device's quickest way to take a step.
  void with_step(const std::function<void(const Device::Action&)>& body);

  Watchdog& watchdog;
  Units units;
  std::unique_ptr<Device> device;
  Simulation simulation;
};

/// The timed region: this rank's seconds for whole steps, from a common start to a drained device.
double time_steps(
    const Communicator& ranks, Device& device, const Device::Action& step, std::uint64_t steps,
    const Device::Action& at_start = [] {});

/// Times the slowest rank on a real clock, since a simulator's clock may stand still.
double probe_steps(const Communicator& ranks, Device& device, const Device::Action& step,
                   std::uint64_t steps);

}  // namespace nbodymark
