// The verdict on made-up clusters, in which the faults are known because they were planted.

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "nbodymark/diagnose/diagnosis.hpp"
#include "nbodymark/results/load.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

/// Its rows share no code with the job that measures real ones.
class Cluster {
 public:
  explicit Cluster(int hosts, unsigned seed = 1, double noise = 0.02)
      : hosts_(hosts), random_(seed), noise_(0, noise) {}

  static std::string name(int host) { return fmt::format("n{:02}", host); }

  void add_compute(int host, int trial, double share, const std::string& hash = "0xaa",
                   int seed = 1, const std::string& device = "Zen") {
    compute += fmt::format("CPU/OpenMP,4096,exact,plummer:{},{},0,{},{},{},{},ok,{}\n", seed,
                           device, name(host), trial, noisy(5e10 * share), hash, run_id);
  }

  void add_link(int a, int b, int trial, double share, const std::string& status = "ok") {
    const double time_us = 1048576 / noisy(10e3 * share);
    links +=
        fmt::format("pingpong,8,{},{},{},{},,ok,{}\n", name(a), name(b), trial, noisy(2), run_id);
    links += fmt::format("uniband,1048576,{},{},{},{},{},{},{}\n", name(a), name(b), trial, time_us,
                         1048.576 / time_us, status, run_id);
  }

  /// Three trials on each host, and three rounds of pairs. `shares` has the planted faults, under
  /// keys such as "compute n07", "links n07" and "n00 n01".
  void measure(const std::map<std::string, double>& shares = {}) {
    const auto share = [&](const std::string& key) {
      return shares.contains(key) ? shares.at(key) : 1;
    };
    for (int host = 0; host < hosts_; ++host) {
      const std::string own = name(host);
      for (int trial = 1; trial <= 3; ++trial) {
        add_compute(host, trial, share("compute " + own));
        probes += fmt::format("memory,{},numa 0,{},{},,,ok,{}\n", own, trial,
                              noisy(200 * share("memory " + own)), run_id);
        // Time lost has a long tail.
        const double lost = 100 * (1 - share("noise " + own)) + 0.3 * std::pow(noisy(1), 10);
        probes +=
            fmt::format("noise,{},core 3,{},,{},{},ok,{}\n", own, trial, lost, 100 * lost, run_id);
      }
      for (const int other : {host ^ 1, host ^ 2, host ^ 3}) {
        if (other < host || other >= hosts_) continue;
        add_link(
            host, other, 1,
            share("links " + own) * share("links " + name(other)) * share(own + ' ' + name(other)));
      }
    }
  }

  std::string run_id = "b";
  std::string compute =
      "backend,N,kernel,input,device,gpus,copy,trial,interactions_per_second,state_hash,status,run_"
      "id\n";
  std::string links = "operation,bytes,host_a,host_b,trial,t_avg_us,algbw_gbs,status,run_id\n";
  std::string probes =
      "check,host,part,trial,triad_gbs,lost_percent,longest_pause_us,status,run_id\n";

 private:
  double noisy(double value) { return value * std::exp(noise_(random_)); }

  int hosts_;
  std::mt19937 random_;
  std::normal_distribution<double> noise_;
};

class Hosts : public Scratch {
 protected:
  void save(const Cluster& cluster) const {
    write("compute.csv", cluster.compute);
    write("links.csv", cluster.links);
    write("probes.csv", cluster.probes);
  }
  void save(int hosts, const std::map<std::string, double>& shares) const {
    Cluster cluster(hosts);
    cluster.measure(shares);
    save(cluster);
  }
  [[nodiscard]] Outcome health(const std::string& flags = "") const {
    return run(0, "nbodymark-report health . " + flags);
  }
  /// From the library, each as "check host peer verdict".
  [[nodiscard]] Texts faults(const std::string& limits_file = "",
                             const std::string& where = "") const {
    const Rules limits = limits_file.empty() ? Rules() : read_limits(path(limits_file));
    Selection selection;
    selection.add(path(""));
    if (!where.empty()) add_conditions(selection.where, where, "");
    Messages messages;
    const Diagnosis diagnosis =
        diagnose(load(selection, columns_to_diagnose(limits), messages), limits).value();
    Texts found;
    for (const Finding& one : diagnosis.findings)
      found.insert(fmt::format("{} {} {} {}", one.check, one.host, one.peer, name_of(one.verdict)));
    if (!diagnosis.incompleteness.empty()) found.insert("incomplete");
    EXPECT_EQ(diagnosis.passed(), found.empty());
    return found;
  }
};

TEST_F(Hosts, HealthyNoisyClustersPass) {
  for (const int hosts : {2, 4, 64, 1024}) {
    int failures = 0;
    for (unsigned seed = 0; seed < 20; ++seed) {
      Cluster cluster(hosts, seed, seed % 2 == 0 ? 0.02 : 0.04);
      cluster.measure();
      save(cluster);
      failures += faults().empty() ? 0 : 1;
    }
    EXPECT_LE(failures, 1) << hosts;
  }
}

TEST_F(Hosts, NamesEachPlantedFaultAndNoOtherHost) {
  for (const int hosts : {4, 64, 1024}) {
    for (const std::string check : {"compute", "memory", "noise", "links"}) {
      save(hosts, {{check + " n02", 0.85}});
      EXPECT_EQ(faults(), Texts{check + " n02  slow"}) << hosts;
    }
    save(hosts, {{"n01 n03", 0.5}});
    EXPECT_EQ(faults(), Texts{"links n01 n03 slow"}) << hosts;
    save(hosts, {{"links n03", 0.3}});
    EXPECT_EQ(faults(), Texts{"links n03  slow"}) << hosts;
  }
}

TEST_F(Hosts, GivesEachHostAndCheckARowWithItsValues) {
  save(64, {{"compute n07", 0.85}, {"n20 n21", 0.5}});
  const Rows rows = parse_csv(health("--csv").out);
  EXPECT_EQ(rows.size(), 64 * 4 + 1U);
  const Rows slow = where(rows, "verdict", "slow");
  ASSERT_EQ(slow.size(), 2U);
  EXPECT_NEAR(slow[0].number("value"), 4.25e10, 2e9);
  EXPECT_NEAR(slow[0].number("usual"), 5e10, 1e9);
  EXPECT_NEAR(slow[1].number("value"), 5, 0.3);
  EXPECT_NEAR(slow[1].number("usual"), 10, 0.5);
  EXPECT_EQ(distinct(where(rows, "check", "links"), "unit"), Texts{"GB/s"});
  EXPECT_THAT(health().out, testing::StartsWith("FAIL: 1 of 64 hosts and 1 link at fault.\n"));
  EXPECT_EQ(health("--exclude").out, "n07\n");
}

TEST_F(Hosts, EveryVerdictExitsWith3OnAFindingOrAnIncompleteRun) {
  const auto expect_exit = [&](int code) {
    for (const char* flags : {"", "--csv", "--exclude", "--format json", "--format markdown"})
      EXPECT_TRUE(exits(health(flags), code)) << flags;
    EXPECT_TRUE(exits(
        run(0, "nbodymark-report summary . --require 'triad_gbs>1 where check=memory'"), code));
  };
  save(8, {});
  expect_exit(0);
  write("compute.runs.jsonl", R"({"run_id":"b","planned_rows":25})"
                              "\n");
  expect_exit(3);
  std::filesystem::remove(path("compute.runs.jsonl"));
  save(8, {{"links n03", 0.5}});
  expect_exit(3);
}

TEST_F(Hosts, OneFlippedBitNamesItsHostUnlessThereIsNoMajority) {
  Cluster cluster(4);
  for (int host = 0; host < 4; ++host) {
    cluster.add_compute(host, 1, 1, host == 1 ? "0xab" : "0xaa");
    cluster.add_compute(host, 2, 1, "0xcc", 2);
    cluster.add_link(host, (host + 1) % 4, 1, 1, host == 2 ? "wrong" : "ok");
  }
  save(cluster);
  EXPECT_EQ(faults(), (Texts{"compute n01  wrong", "links n02 n03 wrong"}));
  EXPECT_EQ(health("--exclude").out, "n01\n");

  Cluster two(2);
  two.add_compute(0, 1, 1);
  two.add_compute(1, 1, 1, "0xab");
  save(two);
  EXPECT_EQ(faults(), (Texts{"compute n00  wrong", "compute n01  wrong"}));
  EXPECT_THAT(health().out, HasSubstr("With only two hosts"));
}

TEST_F(Hosts, ASuspectThatIsFineWhenMeasuredAgainIsNoFinding) {
  for (const double share : {1.0, 0.5}) {
    Cluster cluster(8);
    cluster.measure({{"compute n05", 0.5}, {"n00 n01", 0.5}});
    cluster.add_compute(5, 4, share);
    cluster.add_link(0, 1, 2, share);
    save(cluster);
    EXPECT_EQ(faults().size(), share == 1 ? 0U : 2U);
  }
}

TEST_F(Hosts, ComparesHostsWithTheirOwnHardware) {
  Cluster cluster(6);
  for (int host = 0; host < 6; ++host)
    cluster.add_compute(host, 1, host < 3 ? 1 : 0.5, "0xaa", 1,
                        host < 3 ? "Zen" : (host < 5 ? "Old" : "Odd"));
  save(cluster);
  EXPECT_EQ(faults(), Texts{});
  EXPECT_THAT(health().out, HasSubstr("same hardware: n05."));
}

TEST_F(Hosts, FindsARateThatSinksInASoak) {
  Cluster cluster(4);
  for (int round = 1; round <= 30; ++round) {
    for (int host = 0; host < 4; ++host) {
      cluster.add_compute(host, round, host == 3 && round > 20 ? 0.8 : 1, std::to_string(round),
                          round);
      cluster.add_link(host, (host + 1) % 4, round, host == 0 && round > 20 ? 0.6 : 1);
    }
  }
  save(cluster);
  EXPECT_EQ(faults(), (Texts{"compute n03  slow", "links n00 n01 slow"}));
}

TEST_F(Hosts, NamesMissingHostsAndNeverPassesAnIncompleteRun) {
  const auto record = [](const std::string& id, int rows, const std::string& host) {
    return fmt::format(R"({{"run_id":"{}","planned_rows":{},"hosts":[{{"name":"{}"}}]}})"
                       "\n",
                       id, rows, host);
  };
  Cluster cluster(4);
  cluster.measure();
  save(cluster);
  write("compute.runs.jsonl", record("b", 12, "n00"));
  EXPECT_EQ(faults(), Texts{});
  write("compute.runs.jsonl", record("b", 13, "n00"));
  EXPECT_EQ(faults(), Texts{"incomplete"});
  write("compute.runs.jsonl", record("b", 12, "n00") + record("c", 12, "n00"));
  EXPECT_EQ(faults(), Texts{"incomplete"});
  write("compute.runs.jsonl", record("b", 12, "n09"));
  EXPECT_EQ(health("--exclude").out, "n09\n");

  write("probes.csv", cluster.probes +
                          "presence,n00,,1,,,,ok,b\npresence,n01,,1,,,,missing,b\n"
                          "presence,n02,,1,,,,ok,b\npresence,n03,,1,,,,ok,b\n");
  EXPECT_EQ(faults(), (Texts{"incomplete", "presence n01  missing", "presence n09  missing"}));
}

TEST_F(Hosts, AJobThatWasEndedExcludesNoHostForOneSlowTrial) {
  Cluster cluster(4);
  for (int host = 0; host < 4; ++host) {
    cluster.add_compute(host, 1, host == 2 ? 0.4 : 1);
    cluster.probes +=
        fmt::format("presence,{},,1,,,,{},b\n", Cluster::name(host), host == 1 ? "missing" : "ok");
  }
  save(cluster);
  EXPECT_EQ(health("--exclude").out, "n01\n");
}

TEST_F(Hosts, SlowHostsThatMeetEachOtherAreAllNamedAndTheirPartnersAreNot) {
  // A hypercube's edges. n01, n02, n04 and n08 are all the partners of n00.
  for (const auto& [slow, listed] : std::map<std::set<int>, std::string>{
           {{1, 2, 4, 8}, "n[01-02,04,08]\n"}, {{0, 1, 2, 3, 4, 5, 6, 7}, "n[00-07]\n"}}) {
    Cluster cluster(16);
    for (int host = 0; host < 16; ++host) {
      for (const int other : {host ^ 1, host ^ 2, host ^ 4, host ^ 8}) {
        if (other > host)
          cluster.add_link(host, other, 1, slow.contains(host) || slow.contains(other) ? 0.4 : 1);
      }
    }
    save(cluster);
    EXPECT_EQ(health("--exclude").out, listed);
  }
}

TEST_F(Hosts, AHostThatLacksAPartOrThrottlesWhenWarmIsNamed) {
  Cluster cluster(8);
  for (int host = 0; host < 8; ++host) {
    for (int trial = 1; trial <= 5; ++trial)
      cluster.add_compute(host, trial, host == 2 && trial > 1 ? 0.5 : 1.1 - 0.02 * trial);
    for (int domain = 0; domain < (host == 5 ? 1 : 2); ++domain)
      cluster.probes += fmt::format("memory,{},numa {},1,{},,,ok,b\n", Cluster::name(host), domain,
                                    host == 3 ? "" : "200");
  }
  save(cluster);
  EXPECT_EQ(faults(), (Texts{"compute n02  slow", "memory n03  missing", "memory n05  missing"}));
}

TEST_F(Hosts, ASlowMajorityFailsTheClusterAndOnlyAWorseHostIsExcluded) {
  for (const int fast : {1, 3}) {
    Cluster cluster(8);
    for (int host = 0; host < 8; ++host)
      cluster.add_compute(host, 1, host < fast ? 1 : (host == 7 ? 0.2 : 0.6));
    save(cluster);
    EXPECT_EQ(std::ssize(where(parse_csv(health("--csv").out), "scope", "cluster")), 7 - fast);
    EXPECT_EQ(health("--exclude").out, "n07\n");
  }
}

TEST_F(Hosts, CoresThatLoseMuchOfTheirTimeFailWithoutABetterPeer) {
  save(2, {{"noise n00", 0.4}, {"noise n01", 0.4}});
  EXPECT_EQ(faults(), (Texts{"noise n00  slow", "noise n01  slow"}));
  EXPECT_EQ(health("--exclude").out, "");
  save(1, {{"noise n00", 0.7}});
  EXPECT_EQ(health("--exclude").out, "n00\n");
}

TEST_F(Hosts, WrongDataInAllPairsExcludesNoHost) {
  Cluster cluster(6);
  for (int a = 0; a < 6; ++a) {
    for (int b = 0; b < a; ++b) cluster.add_link(a, b, 1, 1, "wrong");
  }
  save(cluster);
  EXPECT_THAT(health().out, testing::StartsWith("FAIL: the whole cluster of 6 hosts"));
  EXPECT_EQ(health("--exclude").out, "");
}

TEST_F(Hosts, ARunIsJudgedByTheLimitsInItsRecordUntilALaterOneHasOthers) {
  const auto record = [](const std::string& id, const std::string& rules) {
    return fmt::format(R"({{"run_id":"{}","command":["x","--limits","f"],"limits":[{}]}})"
                       "\n",
                       id, rules);
  };
  Cluster cluster(4);
  cluster.measure();
  save(cluster);
  const std::string strict = record("b", R"("gflops>2000 where copy=n01")");
  write("compute.runs.jsonl", strict);
  EXPECT_EQ(faults(), Texts{"compute n01  limit"});
  EXPECT_THAT(health("--format json").out, HasSubstr(R"("result":"missed")"));
  write("compute.runs.jsonl", record("b", R"("gflops>1 where N=7")"));
  EXPECT_EQ(faults(), Texts{"limits   limit"});
  write("compute.runs.jsonl", record("b", ""));
  EXPECT_EQ(faults(), Texts{"incomplete"});

  cluster.run_id = "c";
  cluster.measure();
  save(cluster);
  write("compute.runs.jsonl", strict);
  EXPECT_EQ(faults(), Texts{"compute n01  limit"});
  write("compute.runs.jsonl", strict + record("c", R"("gflops>500")"));
  EXPECT_EQ(faults(), Texts{});
}

TEST_F(Hosts, ADriverThatFailedIsClearedByGpusThatWork) {
  const std::string broken =
      "check,host,part,triad_gbs,to_gpu_gbs,reading,status,run_id\n"
      "gpu,n0,gpu 0,,20,,ok,a\n"
      "gpu,n1,driver,,,it is too old,wrong,a\n";
  write("probes.csv", broken);
  EXPECT_THAT(health().out, testing::ContainsRegex("n1 +gpu, driver +wrong .* it is too old"));
  write("probes.csv", broken + "gpu,n1,gpu 0,,20,,ok,b\n");
  EXPECT_EQ(faults(), Texts{});
}

TEST_F(Hosts, PrometheusGetsOneSampleForEachSeries) {
  save(4, {{"compute n02", 0.5}});
  const Outcome outcome = health("--format prometheus");
  EXPECT_TRUE(exits(outcome, 3));
  EXPECT_THAT(outcome.out,
              HasSubstr("# TYPE nbodymark_health_pass gauge\nnbodymark_health_pass 0\n"));
  EXPECT_THAT(outcome.out, HasSubstr(R"(_ok{check="compute",scope="host",host="n02"} 0)"));
  EXPECT_EQ(count_of(outcome.out, "\nnbodymark_health_ok{"), 16U);
  write("compute.csv",
        "backend,N,interactions_per_second,status,copy\nMPI,8,1,wrong,\"a\"\"\\\"\n");
  EXPECT_THAT(health("--format prometheus").out, HasSubstr(R"(host="a\"\\"})"));
}

TEST_F(Hosts, ARunThatDidNotMeasureALinkDoesNotClearIt) {
  Cluster cluster(4);
  cluster.measure({{"n00 n01", 0.5}});
  cluster.run_id = "a";
  for (int host = 0; host < 4; ++host) cluster.add_compute(host, 1, 1);
  save(cluster);
  EXPECT_EQ(faults(), Texts{"links n00 n01 slow"});
  EXPECT_EQ(faults("", "run_id=a"), Texts{});
}

TEST_F(Hosts, ARetestClearsAFaultOnlyIfItShowsThatTheFaultIsGone) {
  for (const double share : {0.5, 1.0}) {
    Cluster cluster(8);
    cluster.measure({{"compute n03", 0.5}, {"n04 n05", 0.3}});
    cluster.run_id = "c";
    for (int trial = 1; trial <= 3; ++trial) cluster.add_compute(3, trial, share);
    cluster.run_id = "d";
    cluster.add_link(4, 5, 1, share);
    save(cluster);
    EXPECT_EQ(faults(), (share == 1 ? Texts{} : Texts{"compute n03  slow", "links n04 n05 slow"}));
  }
  Cluster cluster(4);
  for (int host = 0; host < 4; ++host) cluster.add_compute(host, 1, 1, host == 3 ? "0xab" : "0xaa");
  cluster.run_id = "c";
  cluster.add_compute(3, 1, 1, "0xab");
  save(cluster);
  EXPECT_EQ(faults(), Texts{"compute n03  wrong"});
  cluster.run_id = "d";
  for (const int host : {2, 3}) cluster.add_compute(host, 1, 1);
  save(cluster);
  EXPECT_EQ(faults(), Texts{});
}

TEST_F(Hosts, OtherWorkOrAnEarlierRunBelowItClearsNoFault) {
  Cluster cluster(4);
  cluster.run_id = "20270106T000000Z-1";
  cluster.measure({{"links n03", 0.3}});
  cluster.run_id = "20270105T000000Z-1";
  cluster.measure();
  for (int host = 0; host < 3; ++host)
    cluster.links +=
        fmt::format("pingpong,8,{},n03,1,2,,ok,20270107T000000Z-1\n", Cluster::name(host));
  save(cluster);
  EXPECT_EQ(faults(), Texts{"links n03  slow"});
}

TEST_F(Hosts, AHostThatIsPickedIsStillComparedWithItsPeers) {
  save(8, {{"compute n03", 0.5}});
  EXPECT_EQ(faults("", "host=n03"), Texts{"compute n03  slow"});
  EXPECT_EQ(faults("", "host!=n03"), Texts{});
  EXPECT_THAT(health("--where host=n02").out, testing::StartsWith("PASS: no fault on 1 host"));
  EXPECT_TRUE(exits(health("--where host=n99"), 2, "no row that passes"));
}

TEST_F(Hosts, AFileThatLostAllItsBytesIsNoPass) {
  for (const std::string& left : {std::string(), std::string(4096, '\0')}) {
    save(4, {});
    write("probes.csv", left);
    EXPECT_EQ(faults(), Texts{"incomplete"});
  }
}

TEST_F(Hosts, LimitsFromAGoodRunCatchAClusterThatIsSlowEverywhere) {
  save(4, {});
  ASSERT_TRUE(exits(health("--write-limits good"), 0));
  EXPECT_EQ(faults("good"), Texts{});
  std::map<std::string, double> shares;
  for (int host = 0; host < 4; ++host)
    shares["memory " + Cluster::name(host)] = shares["links " + Cluster::name(host)] = 0.8;
  save(4, shares);
  EXPECT_EQ(faults(), Texts{});
  EXPECT_EQ(faults("good").size(), 8U);
  EXPECT_TRUE(exits(health("--limits good --write-limits bad"), 3, "is not written"));
  EXPECT_FALSE(exists("bad"));

  // 5e10 pairs a second are 1,000 GFLOP/s at 20 flops a pair.
  write("own", "# a vendor's\r\ngflops >= 950 where N>=4K, device=\"zen\"  # fp64\r\n");
  EXPECT_EQ(faults("own"), Texts{});
  write("own", "gflops>=1050 where copy=n01\nt_avg_us<3 where bytes=16\n");
  EXPECT_EQ(faults("own"), (Texts{"compute n01  limit", "limits   limit"}));
  for (const char* bad :
       {"\nspeed>1", "\ngflops>=1,5", "\ngflops>=1K", "\ngflops>1 where", "\ngflops>1 N=8"}) {
    write("own", bad);
    EXPECT_TRUE(exits(health("--limits own"), 2, "own:2: ")) << bad;
  }
}

TEST_F(Hosts, WritesTheListAsSlurmReadsIt) {
  const auto list = [&](const std::vector<std::string>& copies) {
    std::string rows = "backend,N,interactions_per_second,status,copy\n";
    for (const std::string& copy : copies) rows += fmt::format("MPI,8,1,wrong,{}\n", copy);
    write("compute.csv", rows);
    return health("--exclude").out;
  };
  EXPECT_EQ(list({"n10", "n9", "n", "n012", "n013", "n11/socket 1", "r1n2"}),
            "n,n[9-11,012-013],r1n2\n");
  EXPECT_EQ(list({"10.0.0.2", "10.0.0.1", "a1.site", "a2.site"}), "10.0.0.1,10.0.0.2,a[1-2]\n");
  write("compute.runs.jsonl", R"({"run_id":"b","hosts":[{"name":"x.site","slurm_name":"n1"}]})");
  write("compute.csv",
        "backend,N,interactions_per_second,status,copy,run_id\nMPI,8,1,wrong,x.site,b\n");
  EXPECT_EQ(health("--exclude").out, "n1\n");
  list({"a;b'c"});
  EXPECT_THAT(health().out, HasSubstr(R"(sbatch --exclude='a;b'\''c')"));
  EXPECT_EQ(list({"vm:0", "vm:1"}), "vm\n");
}

TEST_F(Hosts, ManyHostsFitAScreenInEveryReport) {
  std::map<std::string, double> shares;
  for (int host = 0; host < 300; ++host) shares["compute " + Cluster::name(3 * host)] = 0.6;
  save(1024, shares);
  const std::string verdict = health().out;
  EXPECT_THAT(verdict, testing::StartsWith("FAIL: 300 of 1024 hosts at fault."));
  EXPECT_LT(count_of(verdict, "\n"), 30U);
  const Outcome summary = run(0, "nbodymark-report summary .");
  EXPECT_THAT(summary.out, testing::StartsWith(verdict));
  EXPECT_LT(count_of(summary.out, "\n"), 70U);
  const Outcome required = run(0, "nbodymark-report summary compute.csv --require 'gflops>800'");
  EXPECT_TRUE(exits(required, 3, "missed in 300 of 1024 cases"));
  EXPECT_LT(count_of(required.out, "\n"), 70U);
  EXPECT_EQ(parse_csv(run(0, "nbodymark-report summary compute.csv --csv").out).size(), 1024U);
}

TEST_F(Hosts, ThePageOpensWithTheVerdictAndNamesOnlyTheOutliers) {
  save(64, {{"compute n07", 0.85}});
  const Outcome page = run(0, "nbodymark-plot . --figure health --output -");
  if (page.err.find("need Python's matplotlib") != std::string::npos)
    GTEST_SKIP() << "no matplotlib";
  EXPECT_LT(page.out.find("FAIL: 1 of 64 hosts at fault."), page.out.find("<img"));
  EXPECT_THAT(page.out, HasSubstr("sbatch --exclude=n07\n"));
  EXPECT_THAT(page.out, Not(HasSubstr(">n08<")));
}

}  // namespace
}  // namespace nbodymark::test
