#include <fmt/format.h>

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::StartsWith;

class HealthJob : public Scratch {
 protected:
  /// On hosts with two sockets of one core. They have no caches, so the triad's arrays are small.
  Outcome check(int ranks, const std::string& variables, const std::string& command) {
    environment = fmt::format("LD_PRELOAD='{}' HWLOC_SYNTHETIC='package:2 [numa] core:1 pu:1' {}",
                              (build_folder() / "tests/libmade_up_hosts.so").string(), variables);
    return run(ranks, command);
  }

  /// The checks and hosts to which the report gives this verdict, from the rows alone.
  Texts judged(const std::string& verdict) {
    environment.clear();
    Texts found;
    const Rows all = parse_csv(run(0, "nbodymark-report health health --csv").out);
    for (const Row& row : where(all, "verdict", verdict)) {
      if (!row["host"].empty()) found.insert(row["check"] + ' ' + row["host"] + row["peer"]);
    }
    return found;
  }
};

TEST_F(HealthJob, RefusesBadInputBeforeItWrites) {
  write("bad", "speed>=3\n");
  EXPECT_TRUE(exits(run(0, "nbodymark-health --checks links,disk"), 2, "not one of inventory"));
  EXPECT_TRUE(exits(run(0, "nbodymark-health --soak 2"), 2, "is not a duration"));
  EXPECT_TRUE(exits(run(0, "nbodymark-health --checks noise --soak 1s"), 2, "--soak needs"));
  EXPECT_TRUE(exits(run(0, "nbodymark-health --checks noise --limits bad"), 2, "speed"));
  EXPECT_TRUE(exits(run(0, "nbodymark-health --checks links"), 1, "needs 2 ranks"));
  EXPECT_FALSE(exists("health"));
}

TEST_F(HealthJob, PassesAndWritesLimitsThatCatchASlowCluster) {
  const Outcome good =
      check(2, "", "nbodymark-health --checks links --soak 0.001s --write-limits good");
  ASSERT_TRUE(exits(good, 0));
  EXPECT_THAT(good.out, StartsWith("PASS: no fault on 2 ranks on 1 host, but no network"));
  EXPECT_EQ(distinct(rows("health/links.csv"), "host_b"), (Texts{"h0:0", "h0:1"}));
  EXPECT_EQ(distinct(rows("health/links.csv"), "trial"), (Texts{"1", "2", "3", "4", "5"}));

  const Outcome slow = check(2, "TROUBLE=slow-link TROUBLE_RANK=1",
                             "nbodymark-health --checks links --limits good --write-limits next");
  EXPECT_TRUE(exits(slow, 3, "next is not written"));
  EXPECT_THAT(slow.out, HasSubstr("misses"));
  EXPECT_FALSE(exists("next"));
  EXPECT_FALSE(judged("limit").empty());
  EXPECT_THAT(shell("mkdir copy && cp health/*.csv copy && " +
                    command_line(0, "nbodymark-report health copy"))
                  .out,
              HasSubstr("had limits"));
  ASSERT_TRUE(exits(shell("rm health/probes.*"), 0));
  EXPECT_TRUE(exits(run(0, "nbodymark-report health health"), 2, "probes.csv"));
}

TEST_F(HealthJob, AHostThatOnlySendsSlowlyIsNamedEvenIfItIsTheLast) {
  const Outcome outcome = check(3, "RANKS_PER_HOST=1 TROUBLE=slow-send TROUBLE_RANK=2",
                                "nbodymark-health --checks links");
  EXPECT_TRUE(exits(outcome, 3));
  EXPECT_THAT(judged("slow"), Contains("links h2"));
  const Rows sent = where(where(rows("health/links.csv"), "operation", "uniband"), "host_a", "h2");
  EXPECT_GE(sent.at(0).number("t_avg_us"), 200'000);  // 20 ms, on a clock ten times as fast
}

TEST_F(HealthJob, RecordsEachHostsSwitch) {
  write("topology.conf", "SwitchName=left Nodes=h0\nSwitchName=right Nodes=h[1-4]\n");
  ASSERT_TRUE(exits(
      check(2, "RANKS_PER_HOST=1", "nbodymark-health --checks links --topology topology.conf"), 0));
  EXPECT_THAT(read("health/links.runs.jsonl"),
              ContainsRegex(R"("switch":"left".*"switch":"right")"));
  check(0,
        "SLURMD_NODENAME=n.7 SLURM_TOPOLOGY_ADDR=top.leaf3.n.7 "
        "SLURM_TOPOLOGY_ADDR_PATTERN=switch.switch.node HURRY=1",
        "nbodymark-health --checks noise --output one");
  EXPECT_THAT(read("one/probes.runs.jsonl"), HasSubstr(R"("slurm_name":"n.7","switch":"leaf3")"));
}

TEST_F(HealthJob, AFlippedBitInOneHostsSocketsIsNamed) {
  EXPECT_TRUE(exits(check(3, "RANKS_PER_HOST=1 FAULT=flipped-bit-always HURRY=1",
                          "faulty-health --checks compute"),
                    3, "on h2/socket"));
  EXPECT_EQ(judged("wrong"), Texts{"compute h2"});
}

TEST_F(HealthJob, OneRankSoaksEachSocketOnFreshData) {
  const Outcome outcome = check(0, "TROUBLE=bad-memory TROUBLE_RANK=0 HURRY=1",
                                "nbodymark-health --checks compute,memory --soak 0.1s");
  EXPECT_TRUE(exits(outcome, 3));
  const Rows all = rows("health/compute.csv");
  EXPECT_EQ(distinct(all, "copy"), (Texts{"h0:0/socket 0", "h0:0/socket 1"}));
  EXPECT_EQ(distinct(all, "input").size(), 2U);
  EXPECT_EQ(distinct(where(all, "kernel", "exact"), "state_hash").size(), 2U);
  EXPECT_EQ(distinct(all, "status"), Texts{"ok"});
  const Rows probes = rows("health/probes.csv");
  EXPECT_EQ(distinct(where(probes, "status", "wrong"), "part"), Texts{"numa 1"});
  EXPECT_EQ(distinct(where(probes, "status", "ok"), "part").count("numa 0"), 1U);
}

TEST_F(HealthJob, AStrayDaemonIsNamedAndMeasuredAgain) {
  const Outcome outcome =
      check(2, "TROUBLE=daemon TROUBLE_RANK=1 HURRY=1", "nbodymark-health --checks noise");
  EXPECT_TRUE(exits(outcome, 3, "noise again"));
  EXPECT_THAT(judged("slow"), Contains("noise h0:1"));
  EXPECT_THAT(distinct(where(rows("health/probes.csv"), "trial", "6"), "host"), Contains("h0:1"));
}

TEST_F(HealthJob, WrongDataOnOneRailIsNamed) {
  EXPECT_TRUE(exits(check(4, "RANKS_PER_HOST=2 TROUBLE=bad-link TROUBLE_RANK=3",
                          "nbodymark-health --checks links"),
                    3, "at rank 3 on h1"));
  EXPECT_EQ(distinct(where(rows("health/links.csv"), "status", "wrong"), "options"),
            Texts{"rail=1 window=8"});
  EXPECT_EQ(judged("wrong"), Texts{"links h0h1"});
}

TEST_F(HealthJob, AStoppedHostIsNamedByTheJobAndByItsRows) {
  const Outcome outcome = check(3, "RANKS_PER_HOST=1 TROUBLE=stop TROUBLE_RANK=0",
                                "nbodymark-health --checks links --timeout 2");
  EXPECT_NE(outcome.exit_code, 0);
  EXPECT_THAT(outcome.out, ContainsRegex("^FAIL.*h0 +presence +missing.*--exclude=h0\n"));
  EXPECT_EQ(judged("missing"), Texts{"presence h0"});
}

TEST_F(HealthJob, ADeadRankNamesItsHostInTheRows) {
  if (shell(launch_words(1, "").front() + " --version").out.find("HYDRA") != std::string::npos)
    GTEST_SKIP() << "MPICH's launcher kills the other ranks without a warning";
  environment = fmt::format("LD_PRELOAD='{}' RANKS_PER_HOST=2 TROUBLE=die TROUBLE_RANK=3",
                            (build_folder() / "tests/libmade_up_hosts.so").string());
  // Other tests do without the second that Open MPI usually leaves between SIGTERM and SIGKILL.
  EXPECT_NE(shell("unset OMPI_MCA_odls_base_sigkill_timeout; " +
                  command_line(4, "nbodymark-health --checks links"))
                .exit_code,
            0);
  EXPECT_EQ(judged("missing"), Texts{"presence h1"});
}

}  // namespace
}  // namespace nbodymark::test
