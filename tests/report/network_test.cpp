// Faults of hosts, links and switches, planted on real and on made-up matrices.

#include <fmt/format.h>

#include <algorithm>

#include "nbodymark/core/host_list.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/diagnose/diagnosis.hpp"
#include "nbodymark/results/load.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

/// Of the healthy rate, from a sender to a receiver.
using Share = std::function<double(int, int)>;
double whole(int /*a*/, int /*b*/) { return 1; }

/// Four leaves of 14 hosts, of which the second has its own share of the rate across them.
Share tree(double across, double second) {
  return [=](int a, int b) {
    return a / 14 == b / 14 ? 1 : (a / 14 == 1 || b / 14 == 1 ? second : across);
  };
}

class Networks : public Scratch {
 protected:
  /// Of 56 hosts: all pairs, or neighbours and three partners in the other half.
  void make_up(bool is_dense) {
    healthy.clear();
    for (int a = 0; a < 56; ++a) {
      for (int b = 0; b < 56; ++b) {
        const int gap = std::abs(a - b);
        const bool is_far = a / 28 != b / 28 && (gap % 28 == 0 || gap % 28 == 9 || gap % 28 == 18);
        if (a == b || !(is_dense || gap == 1 || gap == 55 || is_far)) continue;
        healthy.push_back({a, b, false, 1 + 0.01 * ((7 * a + b) % 5)});
        healthy.push_back({a, b, true, 100 + 0.5 * ((a + 3 * b) % 7)});
      }
    }
  }

  /// Each finding as "scope host peer".
  Texts findings(const Share& bandwidth, const Share& latency = whole) {
    std::string text = "operation,bytes,host_a,host_b,trial,t_avg_us\n";
    for (const auto& [a, b, is_large, time_us] : healthy) {
      text += fmt::format("{},n{:02},n{:02},1,{}\n", is_large ? "uniband,1048576" : "pingpong,8", a,
                          b, time_us / (is_large ? bandwidth : latency)(a, b));
    }
    write("pairs.csv", text);
    Selection selection;
    selection.add(path("pairs.csv"));
    Messages messages;
    const Diagnosis diagnosis =
        diagnose(load(selection, columns_to_diagnose(), messages), {}, topology).value();
    network = diagnosis.network.value();
    excluded = exclude_list(diagnosis);
    Texts found;
    for (const Finding& one : diagnosis.findings)
      found.insert(fmt::format("{} {} {}", name_of(one.scope), one.host, one.peer));
    return found;
  }

  void expect_small_faults_alone() {
    EXPECT_EQ(findings(whole), Texts{});
    EXPECT_EQ(findings(whole, [](int a, int b) { return a == 7 || b == 7 ? 0.4 : 1; }),
              Texts{"host n07 "});
    EXPECT_EQ(findings([](int a, int) { return a == 7 ? 0.8 : 1; }), Texts{"host n07 "});
    EXPECT_EQ(findings([](int, int b) { return b == 15 ? 0.8 : 1; }), Texts{"host n15 "});
    EXPECT_EQ(findings([](int a, int b) { return a == 8 && b == 7 ? 0.8 : 1; }),
              Texts{"link n07 n08"});
    EXPECT_EQ(excluded, "");
  }

  void expect_the_right_layer() {
    EXPECT_EQ(findings(tree(0.5, 0.5)), Texts{});
    EXPECT_NEAR(network.oversubscription.value_or(0), 2, 0.05);
    EXPECT_EQ(findings(tree(1, 0.5)), Texts{"switch n[14-27] "});
    EXPECT_EQ(excluded, "");
    EXPECT_EQ(findings(tree(0.5, 0.25)), Texts{"switch n[14-27] "});
    EXPECT_EQ(findings([](int a, int b) { return a == 7 || b == 7 ? 0.5 : tree(0.5, 0.5)(a, b); }),
              Texts{"host n07 "});
    findings([](int a, int b) { return std::min(a, b) < 45 ? 0.5 : 1; });
    EXPECT_EQ(excluded, "");
    EXPECT_TRUE(exits(run(0, "nbodymark-report health pairs.csv"), 3));
  }

  struct Time {
    int a;
    int b;
    bool is_large;
    double us;
  };
  std::vector<Time> healthy;
  std::optional<SlurmTopology> topology;
  Network network;
  std::string excluded;
};

TEST_F(Networks, SmallFaultsShowWhereTheSpreadIsSmall) {
  for (const bool is_dense : {true, false}) {
    make_up(is_dense);
    expect_small_faults_alone();
  }
}

TEST_F(Networks, ManySlowHostsDoNotHideEachOther) {
  make_up(true);
  EXPECT_EQ(findings([](int a, int b) { return std::min(a, b) < 20 ? 0.75 : 1; }).size(), 20U);
  EXPECT_EQ(excluded, "n[00-19]");
  EXPECT_THAT(findings([](int a, int b) { return std::min(a, b) < 40 ? 0.75 : 1; }),
              testing::Contains("cluster n00 "));
}

TEST_F(Networks, ASmallRunClearsASmallFaultOnlyIfItIsGone) {
  make_up(true);
  for (const int receivers : {1, 56}) {
    for (const int time_us : {101, 127}) {
      findings([=](int a, int b) { return a == 5 && (b == 6 || receivers > 1) ? 0.8 : 1; });
      const std::string rows = read("pairs.csv");
      std::string text;
      for (const std::string_view line : split(trim(rows), '\n'))
        text += fmt::format("{},{}\n", line, text.empty() ? "run_id" : "a");
      write("pairs.csv", text + fmt::format("uniband,1048576,n05,n06,1,{},b\n", time_us));
      EXPECT_TRUE(exits(run(0, "nbodymark-report health pairs.csv"), time_us == 101 ? 0 : 3));
    }
  }
}

TEST_F(Networks, AllPairsShowTheSwitches) {
  make_up(true);
  expect_the_right_layer();
  EXPECT_EQ(findings([](int a, int b) { return a % 4 == b % 4 ? 1 : 0.5; }), Texts{});
  ASSERT_EQ(network.switches.size(), 4U);
  EXPECT_THAT(network.switches[1].hosts, testing::StartsWith("n[01,05,09,"));
  // 28 pairs, each with half of 1 MiB in 101.5 microseconds.
  EXPECT_NEAR(network.bisection_gbs, 28 * 0.5 * 1048.576 / 101.5, 2);
  EXPECT_EQ(findings([](int a, int b) { return a / 32 == b / 32 ? 1 : 0.5; }), Texts{});
  EXPECT_THAT(run(0, "nbodymark-report health pairs.csv").out, HasSubstr("With only two switches"));
}

TEST_F(Networks, AFewRoundsShowAWeakSwitchByContentionAlone) {
  make_up(false);
  // Neighbours have the uplinks to themselves.
  const auto loaded = [](const Share& share) {
    return [=](int a, int b) {
      return std::abs(a - b) == 1 || std::abs(a - b) == 55 ? 1 : share(a, b);
    };
  };
  EXPECT_EQ(findings(loaded(tree(0.33, 0.33))), Texts{});
  EXPECT_NEAR(network.oversubscription.value_or(0), 3, 0.1);
  EXPECT_EQ(findings(loaded(tree(1, 0.5))), Texts{"switch n[14-27] "});
  EXPECT_EQ(findings(loaded(tree(1, 0.5)), tree(0.6, 0.6)), Texts{"switch n[14-27] "});
  EXPECT_EQ(network.switches.size(), 4U);
  // Half the rate says nothing of a switch where the routes halve many pairs everywhere.
  const auto colliding = [](int a, int b) {
    return std::abs(a - b) % 28 == 0 ? tree(1, 0.5)(a, b) : 0.5;
  };
  EXPECT_THAT(findings(loaded(colliding), tree(0.6, 0.6)),
              Not(testing::Contains("switch n[14-27] ")));
}

TEST_F(Networks, SlurmsTopologyNamesTheSwitches) {
  write(
      "topology.conf",
      "# Leaves\r\nswitchname=s0 Nodes=n[00-13]\r\nSwitchName=s1 Nodes = \"n[14-27]\" LinkSpeed=1\n"
      "SwitchName=s2 Nodes=n[28-40],\\\nn41\nSwitchName=s3 Nodes=n[42-99] # spare\nSwitchName=top "
      "Switches=s[0-3]");
  topology.emplace(path("topology.conf"));
  make_up(true);
  expect_the_right_layer();
  EXPECT_EQ(findings([](int a, int b) { return a / 14 + b / 14 == 1 ? 0.3 : 1; }).size(), 14U * 14);
  findings([](int a, int b) { return std::min(a, b) < 14 ? 0.5 : 1; });
  EXPECT_EQ(excluded, "n[00-13]");
  EXPECT_EQ(network.switches.at(2).name + network.switches.at(2).hosts, "s2n[28-41]");

  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"SwitchName=s Nodes=n[00-54]", "has no switch for the host"},
           {"\nSwitchName=s Nodes=n[00-55", "bad:2: the brackets"},
           {"SwitchName=s Nodes=n[9-1]", "is not a range"},
           {"SwitchName=s Nodes=n[0-999999999]", "has over"},
           {"s n01", "is not a line of the form"},
           {"", "has no line"}}) {
    write("bad", text);
    EXPECT_TRUE(exits(run(0, "nbodymark-report health pairs.csv --topology bad"), 2, message));
  }
}

TEST(HostLists, ExpandAsInSlurm) {
  EXPECT_EQ(expand_host_list("r[1-2]n[08-09,11],x", ""),
            (Cells{"r1n08", "r1n09", "r1n11", "r2n08", "r2n09", "r2n11", "x"}));
}

using ExternalNetworks = Networks;

TEST_F(ExternalNetworks, RealMatricesPassAndShowPlantedFaults) {
  for (const char* name : {"alaska-roce.csv", "csd3-infiniband.csv"}) {
    const std::filesystem::path file = shared_data_folder() / "fabrics" / name;
    if (!std::filesystem::exists(file)) GTEST_SKIP() << "no " << file;
    healthy.clear();
    for (const Row& row : parse_csv(read(file))) {
      healthy.push_back({std::stoi(row["host_a"].substr(1)), std::stoi(row["host_b"].substr(1)),
                         row["operation"] == "uniband", row.number("t_avg_us")});
    }
    expect_small_faults_alone();
  }
  expect_the_right_layer();
}

}  // namespace
}  // namespace nbodymark::test
