// Which port carried MPI's traffic, whether a better one was there, and what it should reach.

#include <algorithm>
#include <cmath>
#include <functional>

#include "nbodymark/core/host_list.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/diagnose/inventory.hpp"

namespace nbodymark::inventory {
namespace {

/// An active port, or a virtual interface that carried traffic.
struct Interface {
  [[nodiscard]] bool is_virtual() const { return protocol.empty(); }
  [[nodiscard]] bool is_rdma() const {
    return protocol == kInfiniBand || protocol == kRoce || protocol == kOtherRdma;
  }
  [[nodiscard]] std::string describe() const {
    if (gbits == 0) return fmt::format("{} ({})", name, is_virtual() ? "virtual" : protocol);
    return fmt::format("{} ({}, {:g} Gb/s)", name, protocol, gbits);
  }

  Name name;
  Name protocol;
  double gbits = 0;            ///< the nominal rate; 0 if it is unknown
  double port_gbs = 0;         ///< the same without the line code
  double pcie_gbs = HUGE_VAL;  ///< the payload that its PCIe link can carry
  double bytes = 0;            ///< during the links check
};

/// One host's part in the links check.
struct Route {
  const Host* host;
  double best_gbs = 0;
  std::vector<Interface> interfaces;
  std::optional<Interface> carrier;
};
using Routes = std::map<std::string, Route>;

Interface interface_of(const Host& host, Name part) {
  const auto amount = [&](Name item) { return amount_of(reading_of(host.start, {part, item})); };
  Interface own{part, reading_of(host.start, {part, kProtocol}), amount(kRate).value_or(0)};
  // InfiniBand up to QDR, and PCIe up to 5 GT/s, send ten bits for eight.
  const Name rate = reading_of(host.start, {part, kRate});
  const bool is_8b10b =
      own.protocol == kInfiniBand &&
      (rate.ends_with("SDR)") || rate.ends_with("DDR)") || rate.ends_with("QDR)"));
  own.port_gbs = own.gbits / (is_8b10b ? 10 : 8);
  constexpr double kPayloadShare = 0.85;  // the rest is packet headers
  if (const Number lanes = amount(kPcieWidth), gts = amount(kPcieSpeed); lanes && gts)
    own.pcie_gbs = kPayloadShare * *lanes * *gts / (*gts <= 5 ? 10 : 8);
  own.bytes = 1e6 * amount_of(reading_of(host.end, {part, kTraffic})).value_or(0);
  return own;
}

double bytes_of(const std::vector<Interface>& interfaces, const auto& counts) {
  double bytes = 0;
  for (const Interface& one : interfaces) bytes += counts(one) ? one.bytes : 0;
  return bytes;
}

void find_carrier(Route& route) {
  std::set<Name> parts;
  for (const Trial* trial : {&route.host->start, &route.host->end}) {
    for (const auto& [key, reading] : *trial) {
      if (key.second == kProtocol || key.second == kTraffic) parts.insert(key.first);
    }
  }
  std::vector<Interface>& all = route.interfaces;
  for (const Name part : parts) all.push_back(interface_of(*route.host, part));
  // Each second protocol runs over the first, whose ports may count the same bytes again.
  for (const auto& layers : {Key(kInfiniBand, kIpoib), Key(kRoce, kEthernet)}) {
    const auto is_lower = [&](const Interface& one) { return one.protocol == layers.first; };
    const auto is_upper = [&](const Interface& one) { return one.protocol == layers.second; };
    if (2 * bytes_of(all, is_upper) < bytes_of(all, is_lower)) continue;
    for (Interface& one : all) one.bytes = is_lower(one) ? 0 : one.bytes;
  }
  // Some networks bypass all these counters, and other traffic must not be taken for MPI's then.
  // The check runs at full rate for several times this long, and sends several such windows.
  constexpr double kLeastSeconds = 0.05;
  constexpr double kWindowBytes = 8 << 20;
  const double least_bytes = std::max(kLeastSeconds * 1e9 * route.best_gbs, kWindowBytes);
  // A bond or a VLAN repeats the bytes of the ports below it.
  const auto is_real = [](const Interface& one) { return !one.is_virtual(); };
  if (bytes_of(all, is_real) >= least_bytes) std::erase_if(all, std::not_fn(is_real));
  if (bytes_of(all, [](const Interface&) { return true; }) >= least_bytes)
    route.carrier = std::ranges::max(all, {}, &Interface::bytes);
}

/// InfiniBand is there for RDMA, so it beats TCP at the same rate. Most Ethernet adapters offer
/// RoCE whether or not the switches are set up for it, so that counts only by its rate.
bool beats(const Interface& other, const Interface& carrier) {
  if (other.protocol == kInfiniBand && !carrier.is_rdma() && other.gbits >= carrier.gbits)
    return true;
  // MPI rightly prefers InfiniBand to a faster Ethernet, which is likely the storage network.
  if (carrier.protocol == kInfiniBand && other.protocol != kInfiniBand) return false;
  return carrier.gbits > 0 && other.gbits > carrier.gbits;
}

void find_fallbacks(const Routes& routes, const Hosts& hosts, Diagnosis& diagnosis) {
  std::vector<Finding> findings;
  for (const auto& [name, route] : routes) {
    if (!route.carrier) continue;
    const auto is_better = [&carrier = *route.carrier](const Interface& other) {
      return beats(other, carrier);
    };
    std::vector<Interface> better;
    std::ranges::copy_if(route.interfaces, std::back_inserter(better), is_better);
    // MPI may stripe over several ports, and a port is of no use unless the partners have one too.
    if (better.empty() || 2 * bytes_of(better, is_better) > route.carrier->bytes ||
        2 * std::ranges::count_if(routes,
                                  [&](const auto& other) {
                                    return std::ranges::any_of(other.second.interfaces, is_better);
                                  }) <=
            std::ssize(routes))
      continue;
    findings.push_back(finding_of(
        *route.host, {"", kTraffic}, HealthVerdict::slow,
        fmt::format("MPI fell back to {}, although {} is active", route.carrier->describe(),
                    std::ranges::max(better, {}, &Interface::gbits).describe())));
  }
  blame_hosts_or_cluster(std::move(findings), hosts, diagnosis);
}

/// What one MPI stream must reach; 0 if the rate is unknown.
double least_gbs(const Interface& carrier) {
  constexpr double kLeastShare = 0.6;
  // One core cannot fill a fast port, least of all through the kernel's TCP. Omni-Path, True Scale
  // and EFA also leave much of the work to the core.
  constexpr double kTcpGbs = 0.4;
  constexpr double kOnloadGbs = 1.5;
  constexpr double kOffloadGbs = 15;
  const bool is_onload = carrier.protocol == kOtherRdma || carrier.name.starts_with("hfi1") ||
                         carrier.name.starts_with("opa") || carrier.name.starts_with("qib");
  const double rdma_gbs = is_onload ? kOnloadGbs : kOffloadGbs;
  return std::min(kLeastShare * std::min(carrier.port_gbs, carrier.pcie_gbs),
                  carrier.is_rdma() ? rdma_gbs : kTcpGbs);
}

/// Pairs across an oversubscribed switch are rightly slow, and the links check finds hosts that are
/// slower than their peers. So this fails only if no host's best rate is what its port should give.
void judge_bandwidth(const Routes& routes, Diagnosis& diagnosis) {
  const Route* slowest = nullptr;  // its port limits all its pairs
  std::vector<double> best_gbs;
  for (const auto& [name, route] : routes) {
    if (!route.carrier || least_gbs(*route.carrier) == 0) continue;
    if (route.best_gbs >= least_gbs(*route.carrier)) return;
    best_gbs.push_back(route.best_gbs);
    if (slowest == nullptr || least_gbs(*route.carrier) < least_gbs(*slowest->carrier))
      slowest = &route;
  }
  if (slowest == nullptr || 2 * best_gbs.size() <= routes.size()) return;
  const Interface& carrier = *slowest->carrier;
  Finding& found = diagnosis.findings.emplace_back(finding_of(
      {}, {"", kTraffic}, HealthVerdict::slow,
      fmt::format(
          "the network is slow everywhere: the best pair reaches {:.3g} GB/s, and {} should "
          "give at least {:.3g} GB/s",
          std::ranges::max(best_gbs), carrier.describe(), least_gbs(carrier))));
  found.scope = Scope::cluster;
  found.value = median(best_gbs);
  found.baseline = std::min(carrier.port_gbs, carrier.pcie_gbs);
  found.limit = least_gbs(carrier);
  found.unit = "GB/s";
}

std::string describe_route(const Route& route) {
  if (!route.carrier) return "a path that no counter shows, so its rate is not judged";
  const Interface& carrier = *route.carrier;
  std::string text = carrier.describe();
  if (carrier.gbits == 0) return text + ", whose rate is not judged";
  if (carrier.pcie_gbs < 0.9 * carrier.port_gbs)
    text += fmt::format(", whose PCIe link carries only {:.3g} GB/s", carrier.pcie_gbs);
  if (!carrier.is_rdma() && std::ranges::count(route.interfaces, kRoce, &Interface::protocol) > 0)
    text += ", and apparently not over RoCE";
  return text;
}

void note_carriers(const Routes& routes, Diagnosis& diagnosis) {
  constexpr std::size_t kMostNotes = 3;
  std::map<std::string, Cells> by_route;
  for (const auto& [name, route] : routes) by_route[describe_route(route)].push_back(name);
  std::vector<std::pair<std::string, Cells>> groups(by_route.begin(), by_route.end());
  std::ranges::sort(groups, std::greater(), [](const auto& group) {
    return std::pair(group.second.size(), Name(group.first));
  });
  for (const auto& [text, names] : std::span(groups).first(std::min(groups.size(), kMostNotes))) {
    diagnosis.notes.push_back(
        fmt::format("On {}, MPI's traffic went over {}.",
                    groups.size() == 1 ? "every host" : slurm_host_list(names), text));
  }
}

}  // namespace

void judge_traffic(const Evidence& evidence, const Hosts& hosts, Diagnosis& diagnosis) {
  std::vector<double> best_gbs(evidence.names.size());
  for (const HostSeries& series : evidence.series) {
    if (series.metric == nullptr || !series.title.starts_with("uniband")) continue;
    for (const Sample& sample : series.samples) {
      for (const int end : {sample.subject.first, sample.subject.second})
        best_gbs[end] = std::max(best_gbs[end], series.gbs_at_one_us / sample.value);
    }
  }
  Routes routes;
  for (const Host& host : hosts) {
    const auto number = evidence.number_of_name.find(host.name);
    if (number == evidence.number_of_name.end() || best_gbs[number->second] == 0 ||
        host.end.empty())
      continue;
    find_carrier(routes[host.name] = {&host, best_gbs[number->second]});
  }
  note_carriers(routes, diagnosis);
  find_fallbacks(routes, hosts, diagnosis);
  judge_bandwidth(routes, diagnosis);
}

}  // namespace nbodymark::inventory
