#include "src/health/gpu/peer_copies.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "nbodymark/gpu/device_error.hpp"
#include "src/health/gpu/pair_faults.hpp"

namespace nbodymark {
namespace {

/// From the shortest to the longest.
enum class PeerPath { nvlink, pcie_switch, pcie, pcie_far, host, host_far };
constexpr std::array kPeerPathNames{"over NVLink",      "over a PCIe switch",
                                    "over PCIe",        "over PCIe between NUMA nodes",
                                    "through the host", "through the host between NUMA nodes"};

/// Where sysfs says that a GPU is. Both are empty if it does not say.
struct PciPlace {
  PciPlace(const std::filesystem::path& sysfs, const HostGpu& gpu) {
    const std::filesystem::path link = sysfs / "bus/pci/devices" / (gpu.bus_id + ".0");
    std::ifstream(link / "numa_node") >> numa_node;
    // The link leads to devices/pci0000:16/ROOT_PORT/BRIDGE.../DEVICE.
    std::error_code ignored;
    bool is_root_port = false;
    for (const auto& step : std::filesystem::read_symlink(link, ignored)) {
      if (is_root_port) root_port = step;
      is_root_port = step.string().starts_with("pci");
    }
  }

  std::string numa_node;
  std::string root_port;
};

PeerPath path_between(const std::filesystem::path& sysfs, const HostGpu& from, const HostGpu& to) {
  const PeerAccess access = peer_access(from, to);
  if (access == PeerAccess::nvlink) return PeerPath::nvlink;
  const PciPlace start(sysfs, from);
  const PciPlace end(sysfs, to);
  const bool is_far = start.numa_node != end.numa_node;
  if (access == PeerAccess::none) return is_far ? PeerPath::host_far : PeerPath::host;
  if (!start.root_port.empty() && start.root_port == end.root_port) return PeerPath::pcie_switch;
  return is_far ? PeerPath::pcie_far : PeerPath::pcie;
}

class PeerCopies {
 public:
  PeerCopies(const CheckContext& context, GpuRoster& roster) : context_(context), roster_(roster) {}

  void time_pair(const HostGpu& one, const HostGpu& other) {
    if (roster_.has_failed(one) || roster_.has_failed(other)) return;
    GpuTrials there;
    GpuTrials back;
    std::string fault = gpu::device_error_of([&] {
      there = time_peer_copies(one, other, roster_.seed());
      back = time_peer_copies(other, one, roster_.seed());
    });
    if (!fault.empty()) {
      for (const HostGpu* gpu : {&one, &other})
        roster_.attempt(*gpu, [&] { require_working(*gpu); });
      if (roster_.has_failed(one) || roster_.has_failed(other)) return;
      fault = fmt::format("between gpu {} and gpu {}, {}", one.number, other.number, fault);
    } else {
      fault = there.fault.empty() ? back.fault : there.fault;
    }
    outcomes_.push_back({one.number, other.number, fault});
    if (!fault.empty()) return;
    // Unlike models would be compared at the pace of the slower one.
    if (one.name != other.name) return;
    const PeerPath path = path_between(context_.options.sysfs, one, other);
    for (const HostGpu* gpu : {&one, &other}) {
      Rates& best = best_[gpu->number][path];
      for (int trial = 0; trial < kGpuTrials; ++trial)
        best[trial] = std::max(best[trial], std::min(there.gbs[trial], back.gbs[trial]));
    }
  }

  void add_rows(const std::vector<HostGpu>& gpus) {
    auto [named, unexplained] = assign_faults(outcomes_);
    for (const auto& [one, other, fault] : unexplained)
      named.insert({{one, fault}, {other, fault}});
    for (const HostGpu& gpu : gpus) {
      if (named.contains(gpu.number)) roster_.fail(gpu, named.at(gpu.number));
      if (roster_.has_failed(gpu) || !best_.contains(gpu.number)) continue;
      const auto& shortest = *best_.at(gpu.number).begin();
      ProbeRow blank = roster_.row_for(gpu);
      blank.device += fmt::format(" {}", kPeerPathNames.at(static_cast<int>(shortest.first)));
      roster_.add_trials(blank,
                         [&](ProbeRow& row, int trial) { row.peer_gbs = shortest.second[trial]; });
    }
  }

 private:
  using Rates = std::array<double, kGpuTrials>;

  const CheckContext& context_;
  GpuRoster& roster_;
  std::vector<PairOutcome> outcomes_;
  std::map<int, std::map<PeerPath, Rates>> best_;  ///< by GPU
};

}  // namespace

void check_peer_copies(const CheckContext& context, GpuRoster& roster,
                       const std::vector<HostGpu>& gpus) {
  PeerCopies copies(context, roster);
  for (std::size_t one = 0; one < gpus.size(); ++one) {
    for (std::size_t other = one + 1; other < gpus.size(); ++other) {
      copies.time_pair(gpus[one], gpus[other]);
      context.session.watchdog.beat();
    }
  }
  copies.add_rows(gpus);
}

}  // namespace nbodymark
