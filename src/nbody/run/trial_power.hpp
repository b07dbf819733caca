#pragma once

#include <array>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "nbodymark/power/meter.hpp"
#include "src/nbody/run/cases.hpp"

namespace nbodymark {

/// One host's part. A domain is `expected` if the host has a sensor for it.
struct HostShare {
  bool is_reader = false;
  std::array<std::optional<double>, kDomains> watts;
  std::array<bool, kDomains> expected{};
  std::optional<double> cpu_ghz;
};

struct TrialPower {
  std::array<std::optional<double>, kDomains> watts_per_host;
  std::optional<double> total_watts;
  std::optional<double> cpu_ghz;
};

/// A figure needs every host's share. The total is the system's, or else that of all the parts that
/// have sensors, which must include the `worker`.
TrialPower combine_hosts(std::span<const HostShare> ranks, Domain worker);

/// The power of a launch's trials. Each host's first rank reads its sensors.
class PowerReader {
 public:
  PowerReader(const Job& job, std::filesystem::path sysfs);

  /// Collective. Takes the first readings.
  void prepare(const Communicator& ranks, const Case& shape);
  /// At the two ends of the timed region.
  void start();
  void stop();

  /// Collective. It says, once, why a sensor that is there gave nothing.
  TrialPower result(const Communicator& ranks, const Case& shape);

  /// For --list: each column's source on this host, or why it has none.
  [[nodiscard]] std::string describe() const;

 private:
  const Job& job_;
  std::filesystem::path sysfs_;
  Survey survey_;
  std::optional<Meter> meter_;
  HostPower last_;
  std::set<std::string> notes_given_;
};

}  // namespace nbodymark
