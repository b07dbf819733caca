#pragma once

#include <span>

#include "nbodymark/power/sensor.hpp"

namespace nbodymark {

/// One rank's part. A domain is `expected` if the rank has a sensor for it. Each host has one
/// reader, and its other ranks add only the GPUs that no lower rank sees.
struct HostShare {
  bool is_reader = false;
  std::array<std::optional<double>, kDomains> watts;
  std::array<bool, kDomains> expected{};
  std::optional<double> cpu_ghz;

  [[nodiscard]] bool lacks(int domain) const {
    return (is_reader || expected[domain]) && !watts[domain];
  }
};

struct TrialPower {
  std::array<std::optional<double>, kDomains> watts_per_host;
  std::optional<double> total_watts;
  std::optional<double> cpu_ghz;
};

/// A value is reported only if every host measured it. The total is the system's power, or else the
/// sum of the domains that have sensors, which must include the `worker`.
TrialPower combine_hosts(std::span<const HostShare> ranks, Domain worker);

}  // namespace nbodymark
