#pragma once

#include <string_view>

// The items of the inventory that the verdict knows by name. Any other item of the first trial is a
// setting, which is only compared with the peers'. docs/health.md says which of them fail.
namespace nbodymark::inventory {

using Name = std::string_view;

// The kind of node.
inline constexpr Name kProcessor = "processor";
inline constexpr Name kSystemModel = "system model";
inline constexpr Name kGpuModel = "GPU model";

// A host must not have less of these than its peers. Each reading begins with a number.
inline constexpr Name kCores = "cores";
inline constexpr Name kMemorySize = "memory";
inline constexpr Name kGpuCount = "GPUs";
inline constexpr Name kUsableGpus = "usable GPUs";
inline constexpr Name kRdmaPorts = "active RDMA ports";
inline constexpr Name kEthernetPorts = "active Ethernet ports";
inline constexpr Name kNvLinks = "active NVLinks";
inline constexpr Name kRate = "rate";
inline constexpr Name kPcieWidth = "PCIe width";
inline constexpr Name kPcieSpeed = "PCIe speed";
inline constexpr Name kPcieGeneration = "PCIe generation";

/// Every port and GPU has a state. A GPU that is not active is at fault.
inline constexpr Name kState = "state";
inline constexpr Name kActive = "active";
inline constexpr Name kProtocol = "protocol";
inline constexpr Name kInfiniBand = "InfiniBand";
inline constexpr Name kIpoib = "IPoIB";
inline constexpr Name kRoce = "RoCE";
inline constexpr Name kOtherRdma = "RDMA";
inline constexpr Name kEthernet = "Ethernet";

// Counters, which are read at the start and at the end.
inline constexpr Name kCorrectedErrors = "corrected memory errors";
inline constexpr Name kUncorrectedErrors = "uncorrected memory errors";
inline constexpr Name kThermalEvents = "thermal throttling events";
inline constexpr Name kSymbolErrors = "symbol errors";
inline constexpr Name kLinkErrors = "link errors";
inline constexpr Name kPacketErrors = "packet errors";
inline constexpr Name kLinkDowns = "link-down events";
inline constexpr Name kRemappedRows = "remapped rows";
inline constexpr Name kPcieReplays = "PCIe replays";
/// The last reading of a counter whose device has gone.
inline constexpr Name kUnreadable = "unreadable";

// What was seen during the run. These are written only at the end.
inline constexpr Name kDuration = "duration";
inline constexpr Name kTraffic = "traffic";
inline constexpr Name kBaseClock = "base clock";
inline constexpr Name kLoadedClock = "clock under load";
inline constexpr Name kThrottleReasons = "throttle reasons";
inline constexpr Name kThermalSlowdown = "thermal slowdown";
inline constexpr Name kPowerBrake = "power brake";

}  // namespace nbodymark::inventory
