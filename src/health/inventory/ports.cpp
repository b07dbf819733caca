// RDMA ports and network interfaces. File names and units follow Linux's sysfs-class-infiniband and
// sysfs-class-net.

#include <fmt/format.h>

#include <algorithm>

#include "nbodymark/core/machine.hpp"
#include "nbodymark/core/text.hpp"
#include "src/health/inventory/readings.hpp"

namespace nbodymark::inventory {
namespace {

struct Port {
  std::string name;
  fs::path adapter;  ///< in class/infiniband or class/net
  fs::path folder;   ///< for an interface, the same
  [[nodiscard]] bool is_rdma() const { return folder != adapter; }
};

std::vector<Port> list_ports(const fs::path& sysfs) {
  // udev may name an adapter after its address, as in enx0123456789ab, which must not be recorded.
  auto name_of = [renamed = 0](const fs::path& adapter) mutable {
    constexpr std::size_t kAddressDigits = 12;
    const std::string name = adapter.filename();
    const std::size_t x = name.find('x');
    const bool has_address =
        x != std::string::npos && std::min(name.find_first_not_of("0123456789abcdef:", x + 1),
                                           name.size()) > x + kAddressDigits;
    return has_address ? fmt::format("{}#{}", name.substr(0, x + 1), renamed++) : name;
  };
  std::vector<Port> ports;
  for (const fs::path& adapter : list_folder(sysfs / "class/infiniband")) {
    const std::string adapter_name = name_of(adapter);
    for (const fs::path& port : list_folder(adapter / "ports"))
      ports.push_back({adapter_name + " port " + port.filename().string(), adapter, port});
  }
  for (const fs::path& adapter : list_folder(sysfs / "class/net")) {
    std::error_code ignored;
    if (adapter.filename() != "lo" && fs::is_directory(adapter, ignored))
      ports.push_back({name_of(adapter), adapter, adapter});
  }
  return ports;
}

/// These come and go with containers, and the speed that they report means nothing. The USB drivers
/// are those of the link to a management controller.
bool is_virtual(const Port& port) {
  constexpr std::string_view kDrivers =
      "virtio_net hv_netvsc vmxnet3 vif cdc_ether cdc_eem cdc_ncm rndis_host";
  std::error_code ignored;
  const fs::path driver = fs::read_symlink(port.adapter / "device/driver", ignored).filename();
  return fs::canonical(port.adapter, ignored).string().find("/devices/virtual/") !=
             std::string::npos ||
         fs::exists(port.adapter / "device/physfn", ignored) ||
         (!driver.empty() && is_among(driver.string(), kDrivers));
}

Name protocol_of(const Port& port) {
  constexpr double kArphrdInfiniBand = 32;
  if (!port.is_rdma())
    return read_number(port.folder / "type") == kArphrdInfiniBand ? kIpoib : kEthernet;
  const std::string layer = first_line(port.folder / "link_layer").value_or("InfiniBand");
  if (layer == "Ethernet") return kRoce;
  return layer == "InfiniBand" ? kInfiniBand : kOtherRdma;
}

std::string state_of(const Port& port) {
  const std::string text =
      first_line(port.folder / (port.is_rdma() ? "state" : "operstate")).value_or("unknown");
  // An RDMA port's file reads "4: ACTIVE".
  const std::string state = lower_case(trim(text.substr(text.find(':') + 1)));
  const bool is_up =
      state == "up" || (state == "unknown" && read_number(port.folder / "carrier") == 1.0);
  return is_up ? std::string(kActive) : state;
}

void read_rdma_port(const Port& port, Snapshot& snapshot) {
  snapshot.set(port.name, kRate, first_line(port.folder / "rate"));
  snapshot.set(port.name, "firmware", first_line(port.adapter / "fw_ver"));
  // Discards and waits are left out, since congestion makes them rise on healthy ports.
  const fs::path counters = port.folder / "counters";
  snapshot.count(port.name, kSymbolErrors, read_number(counters / "symbol_error"));
  snapshot.count(port.name, kLinkErrors,
                 read_sum({counters / "port_rcv_errors", counters / "link_error_recovery",
                           counters / "local_link_integrity_errors",
                           counters / "excessive_buffer_overrun_errors"}));
  snapshot.count(port.name, kLinkDowns, read_number(counters / "link_downed"));
}

void read_ethernet_port(const Port& port, Snapshot& snapshot) {
  if (const auto mbits = read_number(port.folder / "speed"); mbits > 0.0)
    snapshot.set(port.name, kRate, *mbits / 1e3, "Gb/sec");
  // Dropped packets are left out, since any packet of an unknown protocol counts as one.
  const fs::path counters = port.folder / "statistics";
  snapshot.count(port.name, kLinkErrors, read_number(counters / "rx_crc_errors"));
  snapshot.count(port.name, kPacketErrors,
                 read_sum({counters / "rx_errors", counters / "tx_errors"}));
  snapshot.count(port.name, kLinkDowns, read_number(port.folder / "carrier_down_count"));
}

}  // namespace

void read_ports(const fs::path& sysfs, Snapshot& snapshot) {
  double rdma_ports = 0;
  double ethernet_ports = 0;
  for (const Port& port : list_ports(sysfs)) {
    if (is_virtual(port)) continue;
    const std::string state = state_of(port);
    snapshot.set(port.name, kState, state);
    if (state != kActive) continue;
    const Name protocol = protocol_of(port);
    snapshot.set(port.name, kProtocol, std::string(protocol));
    snapshot.set(port.name, "MTU", read_number(port.folder / "mtu"));
    if (protocol == kIpoib) continue;  // the rest belongs to its InfiniBand port
    ++(port.is_rdma() ? rdma_ports : ethernet_ports);
    (port.is_rdma() ? read_rdma_port : read_ethernet_port)(port, snapshot);
    // A function in a virtual machine may report a width of 0 or 255.
    const auto lanes = read_number(port.adapter / "device/current_link_width");
    if (!(lanes > 0.0 && lanes <= 32.0)) continue;
    snapshot.set(port.name, kPcieWidth, lanes, "lanes");
    snapshot.set(port.name, kPcieSpeed, read_number(port.adapter / "device/current_link_speed"),
                 "GT/s");
  }
  snapshot.set("", kRdmaPorts, rdma_ports);
  snapshot.set("", kEthernetPorts, ethernet_ports);
}

std::map<std::string, double> read_traffic(const fs::path& sysfs) {
  std::map<std::string, double> bytes;
  for (const Port& port : list_ports(sysfs)) {
    const fs::path own = port.folder / (port.is_rdma() ? "hw_counters" : "statistics");
    const auto words =
        read_sum({port.folder / "counters/port_xmit_data", port.folder / "counters/port_rcv_data"});
    if (const auto sum = words ? 4 * *words : read_sum({own / "tx_bytes", own / "rx_bytes"}))
      bytes[port.name] = *sum;
  }
  return bytes;
}

}  // namespace nbodymark::inventory
