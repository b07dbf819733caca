// The verdict on made-up inventories.

#include <fmt/format.h>

#include "nbodymark/diagnose/diagnosis.hpp"
#include "nbodymark/results/load.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class InventoryVerdict : public Scratch {
 protected:
  using Hosts = std::vector<int>;
  static constexpr auto kPort = "mlx5_0 port 1";

  /// Eight healthy hosts on InfiniBand, with a management network.
  InventoryVerdict() {
    set(all, "", {{"processor", "Zen"}, {"memory", "251.5 GiB"}, {"cores", "64"}, {"BIOS", "2.4"}});
    set(all, kPort,
        {{"state", "active"},
         {"protocol", "InfiniBand"},
         {"rate", "100 Gb/sec (4X EDR)"},
         {"PCIe width", "16 lanes"},
         {"PCIe speed", "8 GT/s"}});
    set(all, "ib0", {{"state", "active"}, {"protocol", "IPoIB"}});
    set(all, "eno1", {{"state", "active"}, {"protocol", "Ethernet"}, {"rate", "1 Gb/sec"}});
    count(all, kPort, "symbol errors", "40", "40");
    carry(all, kPort, 12);
  }

  void set(const Hosts& hosts, const std::string& part,
           const std::map<std::string, std::string>& items, int trial = 1) {
    for (const int host : hosts) {
      for (const auto& [item, reading] : items) readings_[{host, part, item, trial}] = reading;
    }
  }

  void count(const Hosts& hosts, const std::string& part, const std::string& item,
             const std::string& first, const std::string& last) {
    set(hosts, part, {{item, first}});
    set(hosts, part, {{item, last}}, 2);
  }

  void remove(const Hosts& hosts, const std::string& part, const std::string& item = "") {
    std::erase_if(readings_, [&](const auto& entry) {
      const auto& [host, own_part, own_item, trial] = entry.first;
      return std::ranges::count(hosts, host) > 0 && own_part == part &&
             (item.empty() || own_item == item);
    });
  }

  /// The links check runs at this rate for half a second, and only these ports count its bytes.
  void carry(const Hosts& hosts, const std::string& ports, double gbs) {
    for (const char* port : {kPort, "ib0", "eno1", "bond0"}) {
      remove(hosts, port, "traffic");
      if (ports.find(port) != std::string::npos)
        set(hosts, port, {{"traffic", fmt::format("{} MB", 500 * gbs)}}, 2);
    }
    for (const int host : hosts) link_gbs[host] = gbs;
  }

  /// Appends a run of these checks on these hosts, and judges the folder.
  Diagnosis judge(const std::string& checks = "inventory memory links", Hosts hosts = {}) {
    if (hosts.empty()) hosts = all;
    const auto has = [&](const char* check) { return checks.find(check) != std::string::npos; };
    const std::string run_id = fmt::format("run{}", ++runs_);
    for (const int host : hosts) {
      for (const auto& [key, reading] : readings_) {
        const auto& [own, part, item, trial] = key;
        if (own != host || !has("inventory") || (item == "traffic" && !has("links"))) continue;
        probes_ += fmt::format("inventory,n{},{},{},,{},{},ok,{}\n", host, part, trial, item,
                               reading, run_id);
      }
      for (int trial = 1; trial <= 5 && has("memory"); ++trial) {
        probes_ += fmt::format("memory,n{},numa 0,{},{},,,ok,{}\n", host, trial,
                               std::ranges::count(slow_memory, host) > 0 ? 194 : 226, run_id);
      }
      for (const int other : hosts) {
        if (other <= host || !has("links")) continue;
        const double gbs =
            std::min(link_gbs[host], link_gbs[other]) * (host / 4 == other / 4 ? 1 : uplink_share);
        links_ += fmt::format("uniband,1048576,n{},n{},1,{},{},ok,{}\n", host, other,
                              1048.576 / gbs, gbs, run_id);
      }
    }
    write("health/probes.csv",
          "check,host,part,trial,triad_gbs,item,reading,status,run_id\n" + probes_);
    if (!links_.empty()) {
      write("health/links.csv",
            "operation,bytes,host_a,host_b,trial,t_avg_us,algbw_gbs,status,run_id\n" + links_);
    }
    Selection folder;
    folder.add(path("health"));
    Messages messages;
    return diagnose(load(folder, columns_to_diagnose(), messages)).value();
  }

  /// Of a new folder.
  Diagnosis judge_afresh() {
    probes_ = links_ = "";
    return judge();
  }

  static std::vector<std::string> faults(const Diagnosis& diagnosis,
                                         const std::string& check = "inventory") {
    std::vector<std::string> lines;
    for (const Finding& found : diagnosis.findings) {
      if (found.check == check)
        lines.push_back(fmt::format("{} {}: {}", name_of(found.scope), found.host, found.cause));
    }
    return lines;
  }

  static std::vector<std::string> differences(const Diagnosis& diagnosis) {
    std::vector<std::string> lines;
    for (const auto& [hosts, item, reading, peers_reading] : diagnosis.differences)
      lines.push_back(fmt::format("{} {} {} / {}", hosts, item, reading, peers_reading));
    return lines;
  }

  static auto has_note(const std::string& text) {
    return testing::Field(&Diagnosis::notes, testing::Contains(HasSubstr(text)));
  }

  Hosts all{0, 1, 2, 3, 4, 5, 6, 7};
  Hosts slow_memory;
  std::map<int, double> link_gbs;
  double uplink_share = 1;

 private:
  std::map<std::tuple<int, std::string, std::string, int>, std::string> readings_;
  std::string probes_;
  std::string links_;
  int runs_ = 0;
};

TEST_F(InventoryVerdict, HarmlessDifferencesAreReportedAndPass) {
  set({1}, "", {{"memory", "250.9 GiB"}});
  set({2, 3}, "", {{"BIOS", "2.1"}});
  set({4}, "", {{"memory", "1007 GiB"}});
  set({5}, "eno2", {{"state", "down"}});
  count({6}, kPort, "symbol errors", "900", "901");
  const Diagnosis diagnosis = judge();
  EXPECT_TRUE(diagnosis.passed());
  EXPECT_THAT(differences(diagnosis),
              ElementsAre("n[2-3] BIOS 2.1 / 2.4", "n4 memory 1007 GiB / 251.5 GiB",
                          "n5 eno2: state down / none",
                          "n6 mlx5_0 port 1: symbol errors during the run 1 / 0"));
  EXPECT_THAT(
      diagnosis,
      has_note("On every host, MPI's traffic went over mlx5_0 port 1 (InfiniBand, 100 Gb/s)."));
}

TEST_F(InventoryVerdict, AHostWithLessFails) {
  set({1}, "", {{"memory", "243.6 GiB"}});  // one module of 32
  set({2}, kPort, {{"rate", "25 Gb/sec (1X EDR)"}});
  const Diagnosis diagnosis = judge();
  EXPECT_THAT(faults(diagnosis),
              ElementsAre("host n1: memory: 243.6 GiB, where its peers have 251.5 GiB",
                          HasSubstr("n2: rate: 25 Gb/sec (1X EDR), where its peers have 100")));
  EXPECT_EQ(exclude_list(diagnosis), "n[1-2]");
}

TEST_F(InventoryVerdict, OtherKindsOfNodeAreNotFaults) {
  set({0}, "", {{"processor", "Atom"}, {"cores", "8"}});
  set({1, 2, 3}, "", {{"memory", "503 GiB"}});
  const Diagnosis diagnosis = judge();
  EXPECT_TRUE(diagnosis.passed());
  EXPECT_THAT(differences(diagnosis),
              ElementsAre("n0 processor Atom / Zen", "n[1-3] memory 503 GiB / 251.5 GiB"));
  EXPECT_THAT(diagnosis, has_note("The inventory of n0 is not compared"));
}

TEST_F(InventoryVerdict, AHostThatShowsNoGpuFailsAndOneWithAnotherModelDoesNot) {
  set(all, "", {{"usable GPUs", "8"}});
  set(all, "gpu 0", {{"state", "active"}, {"GPU model", "Large"}});
  set({1}, "", {{"usable GPUs", "2"}});
  set({1}, "gpu 0", {{"GPU model", "Small"}});
  set({2}, "", {{"usable GPUs", "0"}});
  remove({2}, "gpu 0");
  EXPECT_THAT(faults(judge()), ElementsAre("host n2: usable GPUs: 0, where its peers have 8"));
}

TEST_F(InventoryVerdict, RisingCountersFail) {
  count({1}, "", "corrected memory errors", "5", "6");
  count({2}, kPort, "symbol errors", "0", "100");
  count({3}, kPort, "symbol errors", "0", "100");
  set({3}, "", {{"duration", "7200 s"}}, 2);
  count({4}, kPort, "symbol errors", "500", "0");  // it was reset
  count({5}, kPort, "symbol errors", "0", "unreadable");
  EXPECT_THAT(faults(judge()),
              ElementsAre(HasSubstr("n1: corrected memory errors rose by 1 "),
                          HasSubstr("n2: symbol errors rose by 100 "),
                          HasSubstr("n5: its symbol errors can no longer be read")));
}

TEST_F(InventoryVerdict, AFullCounterFailsItsHostAndLinksThatAllWentDownFailTheCluster) {
  count({2}, kPort, "symbol errors", "65535", "65535");
  count(all, kPort, "link-down events", "0", "1");
  const Diagnosis diagnosis = judge();
  EXPECT_THAT(faults(diagnosis),
              testing::UnorderedElementsAre(HasSubstr("n2: its counter of symbol errors is full"),
                                            HasSubstr("cluster ")));
  EXPECT_EQ(exclude_list(diagnosis), "n2");
}

TEST_F(InventoryVerdict, ABadBatchFailsWhileMostHaveMore) {
  set(all, "", {{"cores", "64"}});
  set({0, 1, 2}, "", {{"cores", "32"}});
  EXPECT_EQ(exclude_list(judge()), "n[0-2]");
}

TEST_F(InventoryVerdict, CountersThatWereNotReadAgainAreNoPass) {
  set({3}, "", {{"corrected memory errors", "0"}});
  EXPECT_THAT(judge().incompleteness, ElementsAre(HasSubstr("counters of n3 were not read")));
}

TEST_F(InventoryVerdict, ADifferenceExplainsExactlyTheSlowHosts) {
  slow_memory = {2, 5};
  set({2, 5}, "", {{"BIOS", "2.1"}});
  set(all, "", {{"kernel", "6.1"}, {"governor", "performance"}});
  set({2}, "", {{"kernel", "6.8"}});
  set({2, 5, 6}, "", {{"governor", "powersave"}});
  const auto explained =
      testing::EndsWith("module; only the slow hosts have BIOS 2.1 (the others have 2.4)");
  EXPECT_THAT(faults(judge(), "memory"), ElementsAre(explained, explained));
}

TEST_F(InventoryVerdict, ANetworkThatIsSlowEverywhereIsOneFinding) {
  carry(all, kPort, 6);
  const Diagnosis diagnosis = judge();
  EXPECT_THAT(faults(diagnosis),
              ElementsAre(HasSubstr("cluster : the network is slow everywhere")));
  EXPECT_EQ(exclude_list(diagnosis), "");
}

TEST_F(InventoryVerdict, RatesThatTheHardwareExplainsPass) {
  uplink_share = 0.25;
  EXPECT_THAT(faults(judge_afresh()), IsEmpty());
  uplink_share = 1;
  set(all, kPort, {{"PCIe width", "8 lanes"}});
  carry(all, kPort, 6);
  const Diagnosis narrow = judge_afresh();
  EXPECT_THAT(faults(narrow), IsEmpty());
  EXPECT_THAT(narrow, has_note("PCIe link carries only 6.8 GB/s"));

  // One TCP stream, through a bond, on an adapter that also offers RoCE.
  remove(all, "ib0");
  set(all, kPort, {{"protocol", "RoCE"}});
  set(all, "eno1", {{"rate", "100 Gb/sec"}});
  carry(all, "bond0 eno1", 1.2);
  const Diagnosis tcp = judge_afresh();
  EXPECT_THAT(faults(tcp), IsEmpty());
  EXPECT_THAT(tcp, has_note("eno1 (Ethernet, 100 Gb/s), and apparently not over RoCE"));

  carry(all, "bond0", 0.05);
  const Diagnosis unknown = judge_afresh();
  EXPECT_THAT(faults(unknown), IsEmpty());
  EXPECT_THAT(unknown, has_note("bond0 (virtual), whose rate is not judged"));
}

TEST_F(InventoryVerdict, AFallBackFailsTheClusterOrTheFewHosts) {
  carry({3}, "eno1", 0.11);
  EXPECT_THAT(faults(judge_afresh()),
              ElementsAre("host n3: MPI fell back to eno1 (Ethernet, 1 Gb/s), although mlx5_0 port "
                          "1 (InfiniBand, 100 Gb/s) is active"));
  carry(all, "ib0, mlx5_0 port 1", 2);
  EXPECT_THAT(
      faults(judge_afresh()),
      ElementsAre(HasSubstr("cluster : on 8 of 8 hosts, such as n0, MPI fell back to ib0")));
}

TEST_F(InventoryVerdict, OtherTrafficAndOtherPortsAreNoFallBack) {
  set(all, "eno1", {{"rate", "200 Gb/sec"}});
  EXPECT_THAT(faults(judge_afresh()), IsEmpty());

  carry(all, "", 12);
  set(all, "eno1", {{"rate", "1 Gb/sec"}});
  set(all, "eno1", {{"traffic", "90 MB"}}, 2);
  const Diagnosis uncounted = judge_afresh();
  EXPECT_THAT(faults(uncounted), IsEmpty());
  EXPECT_THAT(uncounted, has_note("a path that no counter shows"));

  remove({2, 3, 4, 5, 6, 7}, kPort);
  carry(all, "eno1", 0.11);
  EXPECT_THAT(faults(judge_afresh()), IsEmpty());
}

TEST_F(InventoryVerdict, ALowClockFailsItsHostOrTheCluster) {
  set(all, "socket 0", {{"base clock", "2400 MHz"}, {"clock under load", "2350 MHz"}}, 2);
  set({6}, "socket 0", {{"clock under load", "1500 MHz"}}, 2);
  EXPECT_THAT(faults(judge_afresh()), ElementsAre(HasSubstr("host n6: the clock under load")));
  set(all, "socket 0", {{"clock under load", "1500 MHz"}}, 2);
  EXPECT_THAT(faults(judge_afresh()), ElementsAre(HasSubstr("cluster : on 8 of 8 hosts")));
}

TEST_F(InventoryVerdict, OnlyARunThatShowsAFaultIsGoneClearsIt) {
  set({1}, "", {{"cores", "32"}});
  count({2}, kPort, "symbol errors", "0", "100");
  carry(all, "eno1", 0.11);
  EXPECT_EQ(faults(judge()).size(), 3U);
  EXPECT_EQ(faults(judge()).size(), 3U);
  EXPECT_EQ(faults(judge("memory links")).size(), 3U);
  EXPECT_EQ(faults(judge("inventory memory", {1})).size(), 3U);  // without a peer

  count({2}, kPort, "symbol errors", "100", "100");
  carry(all, kPort, 12);
  EXPECT_EQ(faults(judge("inventory")).size(), 3U);  // without load or traffic
  EXPECT_THAT(faults(judge()), ElementsAre(HasSubstr("n1: cores")));
  set({1}, "", {{"cores", "64"}});
  EXPECT_TRUE(judge("inventory", {1}).passed());
}

}  // namespace
}  // namespace nbodymark::test
