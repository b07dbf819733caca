// The inventory check, on test sysfs trees and the stand-in for NVML.

#include <fmt/format.h>

#include "src/health/inventory/readings.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

class InventoryJob : public Scratch {
 protected:
  using Files = std::map<std::string, std::string>;

  static constexpr auto kCpus = "devices/system/cpu/";
  static constexpr auto kPort = "class/infiniband/mlx5_0/ports/1/";

  void set(int host, const std::string& folder, const Files& files) const {
    for (const auto& [name, text] : files)
      write(fmt::format("sys{}/{}{}", host, folder, name), text + '\n');
  }

  /// Two cores with two threads each, two NUMA nodes, and ports of each kind.
  void add_host(int host) const {
    for (int cpu = 0; cpu < 4; ++cpu) {
      set(host, fmt::format("{}cpu{}/", kCpus, cpu),
          {{"topology/thread_siblings_list", cpu % 2 == 0 ? "0,2" : "1,3"},
           {"topology/physical_package_id", "0"},
           {"cpufreq/scaling_governor", "performance"},
           {"thermal_throttle/core_throttle_count", "1"},
           {"thermal_throttle/package_throttle_count", "10"}});
    }
    set(host, kCpus, {{"smt/active", "1"}, {"intel_pstate/no_turbo", "0"}});
    set(host, "devices/system/",
        {{"node/node0/meminfo", fmt::format("Node 0 MemTotal:  {} kB", 67108864 - 90000 * host)},
         {"node/node1/meminfo", "Node 1 MemTotal:  67108864 kB"},
         {"edac/mc/mc0/ce_count", std::to_string(host)},
         {"edac/mc/mc1/ce_count", "3"},
         {"edac/mc/mc0/ue_count", "0"}});
    set(host, "",
        {{"class/dmi/id/bios_version", "2.4"},
         {"class/dmi/id/product_serial", "SECRET"},
         {"kernel/mm/transparent_hugepage/enabled", "always [madvise] never"},
         {"bus/pci/devices/0000:41:00.0/class", "0x030200"},
         {"bus/pci/devices/0000:41:00.0/vendor", "0x10de"},
         {"bus/pci/devices/0000:02:00.0/class", "0x030000"},
         {"bus/pci/devices/0000:02:00.0/vendor", "0x1a03"}});
    set(host, kPort,
        {{"state", "4: ACTIVE"},
         {"rate", "200 Gb/sec (4X HDR)"},
         {"link_layer", "InfiniBand"},
         {"counters/symbol_error", "7"},
         {"counters/link_downed", "1"}});
    set(host, "class/infiniband/",
        {{"mlx5_0/fw_ver", "20.39.1002"},
         {"mlx5_0/device/current_link_width", "16"},
         {"mlx5_0/device/current_link_speed", "16.0 GT/s PCIe"},
         {"mlx5_1/ports/1/state", "1: DOWN"},
         {"mlx5_1/ports/1/rate", host == 0 ? "10 Gb/sec (4X SDR)" : "40 Gb/sec (4X QDR)"}});
    set(host, "class/net/eno1/", {{"operstate", "up"}, {"speed", "25000"}, {"type", "1"}});
    set(host, "class/net/ib0/", {{"operstate", "up"}, {"speed", "200000"}, {"type", "32"}});
    set(host, fmt::format("class/net/enxb8cef6a1b2c{}/", host), {{"operstate", "down"}});
    const std::string veth = fmt::format("veth{}", host);
    set(host, "devices/virtual/net/" + veth, {{"/operstate", "up"}, {"/speed", "10000"}});
    std::filesystem::create_symlink("../../devices/virtual/net/" + veth,
                                    path(fmt::format("sys{}/class/net/{}", host, veth)));
  }

  void SetUp() override {
    for (int host = 0; host < 3; ++host) add_host(host);
    // Each rank reads its own tree.
    write("own-tree", R"(exec "$@" --sysfs "sys${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}}")");
  }

  Outcome check(const std::string& variables = "RANKS_PER_HOST=1",
                const std::string& checks = "inventory") {
    environment = fmt::format(
        "LD_PRELOAD='{0}/libmade_up_hosts.so' LD_LIBRARY_PATH='{0}/nvml':$LD_LIBRARY_PATH {1} sh "
        "own-tree",
        (build_folder() / "tests").string(), variables);
    const Outcome outcome = run(3, "nbodymark-health --checks " + checks);
    environment.clear();
    return outcome;
  }

  /// The part and item of each of h0's rows, and its reading.
  [[nodiscard]] Files readings(const std::string& trial) const {
    Files found;
    for (const Row& row : where(where(rows("health/probes.csv"), "host", "h0"), "trial", trial))
      found[row["part"] + '/' + row["item"]] = row["reading"];
    return found;
  }

  [[nodiscard]] std::string verdict() const {
    return run(0, "nbodymark-report health health --format json").out;
  }
};

TEST_F(InventoryJob, RecordsHealthyHostsAndPasses) {
  const Outcome outcome = check();
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_THAT(outcome.out, StartsWith("PASS"));
  EXPECT_THAT(readings("1"),
              testing::IsSupersetOf(Files{{"/cores", "2"},
                                          {"/SMT", "on"},
                                          {"/boost", "on"},
                                          {"/governor", "performance"},
                                          {"/memory", "128 GiB"},
                                          {"numa 1/memory", "64 GiB"},
                                          {"/BIOS", "2.4"},
                                          {"/transparent huge pages", "madvise"},
                                          {"/thermal throttling events", "12"},
                                          {"/corrected memory errors", "3"},
                                          {"/GPUs", "1"},
                                          {"/active RDMA ports", "1"},
                                          {"/active Ethernet ports", "1"},
                                          {"mlx5_0 port 1/rate", "200 Gb/sec (4X HDR)"},
                                          {"mlx5_0 port 1/firmware", "20.39.1002"},
                                          {"mlx5_0 port 1/PCIe speed", "16 GT/s"},
                                          {"mlx5_1 port 1/state", "down"},
                                          {"eno1/rate", "25 Gb/sec"},
                                          {"ib0/protocol", "IPoIB"},
                                          {"/GPU driver", "1.2.3"},
                                          {"gpu 1/GPU model", "Stand-in"},
                                          {"gpu 1/power limit", "300 W"},
                                          {"gpu 1/active NVLinks", "4"}}));
  EXPECT_THAT(readings("2"), testing::IsSupersetOf(Files{{"mlx5_0 port 1/symbol errors", "7"},
                                                         {"gpu 0/remapped rows", "1"},
                                                         {"gpu 0/throttle reasons", "power cap"}}));
  for (const char* unwanted : {"SECRET", "b8cef6", "veth"})
    EXPECT_THAT(read("health/probes.csv"), Not(HasSubstr(unwanted)));
  // Each host adds its duration and two throttle reasons to the planned rows.
  EXPECT_THAT(read("health/probes.runs.jsonl"),
              HasSubstr(fmt::format("\"planned_rows\":{},", rows("health/probes.csv").size() - 9)));
}

TEST_F(InventoryJob, CountsEachKindOfInterfacesTrafficInBytes) {
  set(0, kPort, {{"counters/port_xmit_data", "100"}, {"counters/port_rcv_data", "10"}});
  set(0, "class/infiniband/efa_0/ports/1/hw_counters/", {{"tx_bytes", "5"}, {"rx_bytes", "2"}});
  for (const std::string name : {"eno1", "veth0", "lo"})
    set(0, "class/net/" + name, {{"/statistics/tx_bytes", "30"}, {"/statistics/rx_bytes", "3"}});
  const std::map<std::string, double> expected{
      {"mlx5_0 port 1", 440}, {"efa_0 port 1", 7}, {"eno1", 33}, {"veth0", 33}};
  EXPECT_EQ(inventory::read_traffic(path("sys0")), expected);
}

TEST_F(InventoryJob, OtherReportsLeaveItsRowsOut) {
  ASSERT_TRUE(exits_as_it_found(check("RANKS_PER_HOST=1", "inventory,links"), "FAIL"));
  ASSERT_TRUE(exits_as_it_found(check("RANKS_PER_HOST=1", "inventory,links --output new"), "FAIL"));
  for (const char* command : {"summary health", "compare health new"}) {
    const Outcome outcome = run(0, fmt::format("nbodymark-report {}", command));
    EXPECT_THAT(outcome.exit_code, testing::AnyOf(0, 3)) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("uniband"));
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("BIOS")));
  }
  const Outcome alone = run(0, "nbodymark-report summary health --where check=inventory");
  EXPECT_TRUE(exits(alone, 0));
  EXPECT_THAT(alone.out, StartsWith("PASS"));
}

TEST_F(InventoryJob, HostsWithLessFail) {
  set(1, kCpus, {{"cpu1/online", "0"}, {"cpu3/online", "0"}});
  set(1, kPort, {{"state", "2: INIT"}});
  set(2, "devices/system/node/", {{"node1/meminfo", "Node 1 MemTotal:  50331648 kB"}});
  set(2, "class/infiniband/mlx5_0/device/", {{"current_link_width", "8"}});
  const Outcome outcome = check();
  EXPECT_TRUE(exits(outcome, 3));
  EXPECT_THAT(outcome.out, HasSubstr("h[1-2]"));
  for (const char* cause : {"cores: 1, where its peers have 2",
                            "ports: 0, where its peers have 1 (mlx5_0 port 1 is init)",
                            "memory: 111.8 GiB, where its peers have 128 GiB (numa 1 is 48 GiB)"})
    EXPECT_THAT(verdict(), HasSubstr(cause));
  EXPECT_THAT(verdict(), HasSubstr("PCIe width: 8 lanes, where its peers have 16 lanes"));
}

TEST_F(InventoryJob, NvmlNamesTheGpuAtFault) {
  const Outcome outcome = check("RANKS_PER_HOST=1 FAKE_NVML_TROUBLE=ecc,remap,narrow,nvlink,hot");
  EXPECT_TRUE(exits(outcome, 3));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("h0 +inventory, gpu 1 +wrong"));
  EXPECT_THAT(outcome.out, HasSubstr("1 of 3 hosts"));
  for (const char* cause : {"uncorrected memory errors rose by 1", "failed to remap",
                            "PCIe width: 8 lanes", "NVLinks: 3", "thermal slowdown"})
    EXPECT_THAT(verdict(), HasSubstr(cause));
}

TEST_F(InventoryJob, ALostGpuFailsEvenIfEveryHostHasOne) {
  EXPECT_TRUE(exits(check("RANKS_PER_HOST=1 FAKE_NVML_ERROR=15"), 3));
  EXPECT_THAT(verdict(), HasSubstr("NVML reports: GPU is lost"));
  EXPECT_EQ(readings("1").at("gpu 1/state"), "active");
}

TEST_F(InventoryJob, RanksOfOneHostPass) {
  EXPECT_TRUE(exits(check("FAKE_NVML_TROUBLE=narrow"), 0));
  EXPECT_THAT(distinct(rows("health/probes.csv"), "host"), ElementsAre("h0:0", "h0:1", "h0:2"));
}

TEST_F(InventoryJob, AClockBelowItsBaseFailsOnOneHostAlone) {
  const auto set_clock = [&](const std::string& khz) {
    set(0, kCpus,
        {{"cpu0/cpufreq/base_frequency", "2400000"}, {"cpu0/cpufreq/scaling_cur_freq", khz}});
  };
  // The check reads the CPU that it runs on, which may be any.
  for (const auto& cpu : std::filesystem::directory_iterator("/sys/devices/system/cpu")) {
    const auto own = path("sys0") / kCpus / cpu.path().filename();
    if (own.filename() == "cpu0" || !std::filesystem::exists(cpu.path() / "topology")) continue;
    std::filesystem::remove_all(own);
    std::filesystem::create_symlink("cpu0", own);
  }
  const auto check_alone = [&] {
    return run(0, "nbodymark-health --checks inventory --sysfs sys0");
  };
  set_clock("2900000");
  EXPECT_TRUE(exits(check_alone(), 0));
  set_clock("800000");
  EXPECT_THAT(check_alone().out, HasSubstr("800 MHz, below the base clock of 2400 MHz"));
  set(0, kCpus, {{"nohz_full", "1-63"}});
  EXPECT_TRUE(exits(check_alone(), 0));
  EXPECT_TRUE(exits(run(0, "nbodymark-health --sysfs absent"), 2, "is not a folder"));
}

}  // namespace
}  // namespace nbodymark::test
