#include "nbodymark/power/hosts.hpp"

#include <algorithm>

namespace nbodymark {

TrialPower combine_hosts(std::span<const HostShare> ranks, Domain worker) {
  const auto hosts = static_cast<double>(std::ranges::count(ranks, true, &HostShare::is_reader));
  const auto mean = [&](const auto& value_of, const auto& is_missing) -> std::optional<double> {
    if (std::ranges::any_of(ranks, is_missing)) return std::nullopt;
    double sum = 0;
    for (const HostShare& share : ranks) sum += value_of(share).value_or(0);
    return sum / hosts;
  };
  TrialPower power{
      .cpu_ghz = mean([](const HostShare& share) { return share.cpu_ghz; },
                      [](const HostShare& share) { return share.is_reader && !share.cpu_ghz; })};
  bool parts_complete = true;
  double parts_watts = 0;
  for (int domain = 0; domain < kDomains; ++domain) {
    const auto& watts = power.watts_per_host[domain] =
        mean([&](const HostShare& share) { return share.watts[domain]; },
             [&](const HostShare& share) { return share.lacks(domain); });
    if (domain == kSystem) continue;
    const bool expected =
        domain == worker ||
        std::ranges::any_of(ranks, [&](const HostShare& share) { return share.expected[domain]; });
    parts_complete = parts_complete && (watts || !expected);
    parts_watts += watts.value_or(0);
  }
  if (power.watts_per_host[kSystem] || parts_complete)
    power.total_watts = hosts * power.watts_per_host[kSystem].value_or(parts_watts);
  return power;
}

}  // namespace nbodymark
