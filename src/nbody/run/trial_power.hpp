#pragma once

#include <array>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "nbodymark/power/hosts.hpp"
#include "nbodymark/power/meter.hpp"
#include "src/nbody/run/cases.hpp"

namespace nbodymark {

/// Measures the power of a run's trials. Each host's first rank reads its sensors.
class PowerReader {
 public:
  PowerReader(const Job& job, std::filesystem::path sysfs);

  /// Collective. Takes the first readings.
  void prepare(const Communicator& ranks, const Case& shape);
  /// Call these at the two ends of the timed region.
  void start();
  void stop();

  /// Collective. It says, once, why a sensor that is there gave nothing.
  TrialPower result(const Communicator& ranks, const Case& shape);

  /// For --list: each column's source on this host, or why it has none.
  [[nodiscard]] std::string describe() const;

 private:
  /// Collective. A launcher may show each rank only its own GPU, to NVML too.
  void claim_unseen_gpus(const Communicator& ranks);

  const Job& job_;
  std::filesystem::path sysfs_;
  Survey survey_;
  std::optional<Source> visible_gpus_;  ///< on a host's other ranks, once they have looked
  std::optional<Meter> meter_;
  HostPower last_;
  std::set<std::string> notes_given_;
};

}  // namespace nbodymark
