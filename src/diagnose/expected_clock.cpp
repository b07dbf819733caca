// The clock under load against the base clock, which a processor promises to hold.

#include "src/diagnose/inventory.hpp"

namespace nbodymark::inventory {

void judge_clocks(const Hosts& hosts, Diagnosis& diagnosis) {
  constexpr double kLeastShareOfBase = 0.9;
  std::vector<Finding> findings;
  for (const Host& host : hosts) {
    for (const auto& [key, reading] : host.end) {
      if (key.second != kLoadedClock) continue;
      const Number loaded = amount_of(reading);
      const Number base = amount_of(reading_of(host.end, {key.first, kBaseClock}));
      if (!loaded || !base || *loaded >= kLeastShareOfBase * *base) continue;
      Finding& found = findings.emplace_back(finding_of(
          host, key, HealthVerdict::slow,
          fmt::format("the clock under load is {:.0f} MHz, below the base clock of {:.0f} MHz, "
                      "which suggests a frequency governor, a power cap or overheating",
                      *loaded, *base)));
      found.value = loaded;
      found.baseline = base;
      found.unit = "MHz";
    }
  }
  blame_hosts_or_cluster(std::move(findings), hosts, diagnosis);
}

}  // namespace nbodymark::inventory
