#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <random>

#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

using testing::StartsWith;

constexpr const char* kHeader = "operation,ranks,bytes,t_avg_us,run_id\n";

/// What a launch's times are multiplied by, given the operation and the bytes.
using Factor = std::function<double(const std::string&, int)>;

Factor in_range(const std::string& slowed, int from_bytes, int to_bytes, double factor) {
  return [=](const std::string& operation, int bytes) {
    return operation == slowed && bytes >= from_bytes && bytes <= to_bytes ? factor : 1;
  };
}

Factor everywhere(double factor) {
  return [=](const std::string&, int) { return factor; };
}

std::string record(const std::string& id, const std::string& variables,
                   const std::string& mpi = "Open MPI v4.1.4, package: Debian",
                   const std::string& host = "n1") {
  return fmt::format(
      R"({{"run_id":"{0}","mpi":"{2}","compiler":"GNU 12","hosts":[{{"name":"{3}","binding":{{"0":"0"}}}}],)"
      R"("variables":{{"OMPI_MCA_ess_base_jobid":"{0}","OMPI_MCA_orte_top_session_dir":"/{0}"{1}}}}})"
      "\n",
      id, variables, mpi, host);
}

class Comparisons : public Scratch {
 protected:
  /// Three operations from 0 to 1 MiB, with 1% of noise.
  std::string launch(const std::string& id, const Factor& factor = everywhere(1)) {
    std::string text;
    for (const std::string operation : {"allreduce", "allgather", "bcast"}) {
      for (int bytes = 0; bytes <= 1 << 20; bytes = std::max(1, 2 * bytes)) {
        const double time_us =
            (1 + bytes / 1e4) * factor(operation, bytes) * std::exp(noise_(random_));
        text += fmt::format("{},2,{},{},{}\n", operation, bytes, time_us, id);
      }
    }
    return text;
  }

  std::string launches(const std::string& name, int count, const Factor& factor = everywhere(1)) {
    std::string text;
    for (int at = 0; at < count; ++at) text += launch(name + std::to_string(at), factor);
    return text;
  }

  Outcome gate(const std::string& rows, const std::string& flags = "") {
    write("new.csv", kHeader + rows);
    return run(0, "nbodymark-report compare old.csv new.csv --fail-above 20 " + flags);
  }

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): the test must repeat
  std::normal_distribution<double> noise_{0, 0.01};
};

TEST_F(Comparisons, ARangeOfSizesFailsTheGateAndIsNamed) {
  write("old.csv", kHeader + launches("n", 20));
  const std::string slow = launch("x", in_range("allgather", 4096, 1 << 20, 1.5));
  const Outcome outcome = gate(slow);
  EXPECT_TRUE(exits(outcome, 3));
  EXPECT_THAT(outcome.out, StartsWith("FAIL: 9 cases are more than 20% slower.\nnew.csv is 1."));
  EXPECT_THAT(outcome.out,
              HasSubstr("slower than old.csv in allgather from 4 KiB to 1 MiB a rank (9 of"));
  const Rows cases = parse_csv(gate(slow, "--csv").out);
  EXPECT_EQ(distinct(cases, "basis"), Texts{"history"});
  EXPECT_EQ(distinct(where(cases, "fails", "slow"), "verdict"), Texts{"slower"});
  EXPECT_TRUE(exits(gate(launch("x", everywhere(1.5))), 3));
  EXPECT_TRUE(exits(gate(launch("x", everywhere(1.15))), 0));
  EXPECT_THAT(gate(launch("x")).out, StartsWith("PASS"));
}

TEST_F(Comparisons, OneSizeFailsItAndAnEmptyMessageNever) {
  for (const int history : {20, 1}) {
    write("old.csv", kHeader + launches("n", history));
    EXPECT_TRUE(exits(gate(launch("x", in_range("bcast", 64, 64, 2.5))), 3, "1 case is"));
    EXPECT_TRUE(exits(gate(launch("x", in_range("bcast", 0, 0, 10))), 0));
  }
}

TEST_F(Comparisons, ARegressionFailsUntilItIsFixedOrAccepted) {
  const Factor slow = in_range("bcast", 8, 8, 1.5);
  for (const int good : {1, 2, 19}) {
    write("old.csv", kHeader + launches("n", good));
    for (int night = 0; night < 25; ++night) {
      const std::string rows = launch(fmt::format("slow{}", night), slow);
      const Outcome outcome = gate(rows);
      ASSERT_TRUE(exits(outcome, 3)) << good << ' ' << night;
      EXPECT_THAT(outcome.out, HasSubstr("1 case has been slow since run slow0,"));
      write("old.csv", read("old.csv") + rows);
    }
    EXPECT_TRUE(exits(gate(launch("fixed")), 0));
  }
  EXPECT_THAT(run(0, "nbodymark-report accept old.csv").out, HasSubstr("run slow24"));
  EXPECT_TRUE(exits(gate(launch("x", slow)), 0));
  EXPECT_TRUE(exits(gate(launch("x", in_range("bcast", 8, 8, 2))), 3));
  ASSERT_TRUE(exits(run(0, "nbodymark-report accept old.csv n3"), 0));
  EXPECT_TRUE(exits(gate(launch("x", slow)), 3));
  EXPECT_TRUE(exits(run(0, "nbodymark-report accept old.csv nope"), 2, "its last one is slow24"));
}

TEST_F(Comparisons, AFailureNamesWhatChangedAtTheFirstSlowRun) {
  write("old.csv", kHeader + launches("n", 6) + launches("s", 2, everywhere(3)));
  const std::string tcp = R"(,"OMPI_MCA_btl":"tcp")";
  write("old.runs.jsonl", record("n4", "", "MPI 1") + record("n5", "", "MPI 2") +
                              record("s0", tcp, "MPI 2") + record("s1", tcp, "MPI 2"));
  write("new.runs.jsonl", record("x", tcp, "MPI 2", "n7"));
  EXPECT_THAT(gate(launch("x", everywhere(3))).out,
              HasSubstr("63 cases have been slow since run s0, 3 runs in all. At that run, "
                        "OMPI_MCA_btl went from unset to tcp.\n"));
}

TEST_F(Comparisons, ARegressionThatIsNoisyNeitherPassesNorHidesInTheHistory) {
  std::string rows = kHeader + launches("n", 8);
  for (int night = 0; night < 10; ++night)
    rows += launch(fmt::format("s{}", night), in_range("bcast", 8, 8, night % 2 == 0 ? 4 : 2));
  write("old.csv", rows);
  EXPECT_TRUE(exits(gate(launch("x", in_range("bcast", 8, 8, 1.6))), 3));
  EXPECT_EQ(
      distinct(parse_csv(run(0, "nbodymark-report summary old.csv --table changes --csv").out),
               "launch"),
      Texts{"9"});
}

TEST_F(Comparisons, AHistoryGoesOnAcrossLabelsUnlessTheyTakeTurns) {
  const auto nights = [](const std::string& labels, const std::string& slow, char name) {
    std::string text = "operation,bytes,t_avg_us,label,run_id\n";
    for (int at = 0; const char label : labels)
      text += fmt::format("bcast,8,{},{},{}{}\n", slow.find(label) == std::string::npos ? 1 : 3,
                          label, name, at++);
    return text;
  };
  const auto outcome = [&](const std::string& history, const std::string& tonight) {
    write("old.csv", nights(history, "b", 'n'));
    write("new.csv", nights(tonight, "b", 'x'));
    return run(0, "nbodymark-report compare old.csv new.csv --fail-above 20");
  };
  EXPECT_THAT(outcome("aaaaaab", "b").out,
              HasSubstr("since run n6, 2 runs in all. At that run, label went from a to b."));
  EXPECT_TRUE(exits(outcome("aaaaaab", "a"), 0));
  EXPECT_TRUE(exits(outcome("acdefg", "h"), 0));
  EXPECT_TRUE(exits(outcome("abab", "ab"), 0));
  EXPECT_TRUE(exits(outcome("abab", "a"), 3, "has no new rows"));
}

TEST_F(Comparisons, AFileFromBeforeASlowRunDoesNotPassForTonights) {
  write("old.csv",
        kHeader + launch("20270101T000000Z-0") + launch("20270103T000000Z-0", everywhere(3)));
  EXPECT_TRUE(exits(gate(launch("20270102T000000Z-0")), 3, "older than a slow run"));
  EXPECT_TRUE(exits(gate(launch("20270104T000000Z-0")), 0));
}

TEST_F(Comparisons, AcceptingANightsLastRunStillRequiresItsOthers) {
  const std::string header = "operation,bytes,t_avg_us,run_id\n";
  write("old.csv", header + "gather,8,1,a\nbcast,8,1,b\ngather,8,1,c\nbcast,8,1,d\n");
  write("new.csv", header + "bcast,8,1,e\n");
  ASSERT_TRUE(exits(run(0, "nbodymark-report accept old.csv"), 0));
  EXPECT_TRUE(exits(run(0, "nbodymark-report compare old.csv new.csv --fail-above 20"), 3,
                    "has no new rows"));
}

TEST_F(Comparisons, OnlyTheNewestRunsAreJudged) {
  write("old.csv", kHeader + launches("n", 20));
  EXPECT_TRUE(exits(gate(launches("a", 9) + launch("x", everywhere(1.5))), 3));
  EXPECT_TRUE(exits(gate(launches("a", 9, everywhere(1.5)) + launch("x")), 0));
  const std::string first = launch("x", in_range("bcast", 8, 16, 2));
  EXPECT_TRUE(exits(gate(first + launch("y", in_range("bcast", 32, 64, 2)), "--runs 2"), 0));
  EXPECT_TRUE(
      exits(gate(first + launch("y", in_range("bcast", 16, 64, 2)), "--runs 2"), 3, "1 case is"));
}

TEST_F(Comparisons, MissingCasesFailUntilTheyAreAllowedOrAccepted) {
  write("old.csv", kHeader + launches("n", 6));
  const auto only_bcast = [&](const char* id) {
    const std::string rows = launch(id);
    return rows.substr(rows.find("bcast"));
  };
  EXPECT_TRUE(exits(gate(only_bcast("x")), 3, "44 cases of the baseline have no new rows"));
  EXPECT_TRUE(exits(gate(only_bcast("x"), "--allow-missing"), 0));
  write("old.csv", read("old.csv") + only_bcast("y"));
  EXPECT_TRUE(exits(gate(only_bcast("x")), 3));
  ASSERT_TRUE(exits(run(0, "nbodymark-report accept old.csv"), 0));
  EXPECT_TRUE(exits(gate(only_bcast("x")), 0));
  // A case that the accepted run lacks still has its last value as a baseline.
  EXPECT_TRUE(exits(gate(launch("x", in_range("allreduce", 8, 8, 2))), 3));
}

TEST_F(Comparisons, JunitHasATestForEachCaseAndOneForTheVerdict) {
  write("old.csv", kHeader + launches("n", 6));
  const Outcome outcome = gate(launch("<x>&\xff", in_range("bcast", 8, 16, 2)), "--format junit");
  EXPECT_TRUE(exits(outcome, 3));
  write("a.xml", outcome.out);
  EXPECT_EQ(
      shell("python3 -c \"import xml.etree.ElementTree as x; tests = "
            "list(x.parse('a.xml').iter('testcase'));"
            "print(len(tests), *(test.get('name') for test in tests if len(test)), sep='|')\"")
          .out,
      "67|verdict|operation=bcast ranks=2 bytes=8|operation=bcast ranks=2 bytes=16\n");
  EXPECT_THAT(gate("", "--format junit").out, HasSubstr("<failure message=\"FAIL"));
  EXPECT_TRUE(
      exits(run(0, "nbodymark-report summary old.csv --format junit"), 2, "needs a verdict"));
}

TEST_F(Comparisons, NoRangeOfSizesHoldsOneWithTheOppositeVerdict) {
  write("a.csv", kHeader + launches("a", 8));
  write("b.csv",
        kHeader + launches("b", 8, [](const auto&, int bytes) { return bytes == 1024 ? 2 : 0.5; }));
  EXPECT_THAT(run(0, "nbodymark-report compare a.csv b.csv --where operation=bcast").out,
              HasSubstr("faster than a.csv in bcast from 1 B to 512 B and from 2 KiB to 1 MiB ("));
}

TEST_F(Comparisons, EveryShortSlowdownAndItsEndAreInTheHistory) {
  const Factor slow = in_range("bcast", 8, 8, 20);
  for (const int before : {2, 3, 4, 5, 9}) {
    for (const int after : {1, 2, 3, 8}) {
      write("a.csv",
            kHeader + launches("a", before) + launches("b", 3, slow) + launches("c", after));
      EXPECT_EQ(
          distinct(parse_csv(run(0, "nbodymark-report summary a.csv --table changes --csv").out),
                   "launch"),
          (Texts{std::to_string(before + 1), std::to_string(before + 4)}))
          << before << ' ' << after;
    }
  }
}

TEST_F(Comparisons, TwoRangesAreNamedApart) {
  write("old.csv", kHeader + launches("n", 20));
  const auto at_both_ends = [](const std::string& operation, int bytes) {
    return operation == "bcast" && (bytes <= 64 || bytes >= 1 << 16) ? 1.5 : 1;
  };
  EXPECT_THAT(gate(launch("x", at_both_ends)).out,
              HasSubstr("in bcast from 1 B to 64 B and from 64 KiB to 1 MiB"));
}

TEST_F(Comparisons, NightsWithTheirOwnLabelsArePooledOnRequest) {
  const auto night = [](int number, double time_us) {
    return fmt::format("bcast,2,8,{0},{0},n{1},day{1}\n", time_us, number);
  };
  const std::string header = "operation,ranks,bytes,t_avg_us,p50_us,run_id,label\n";
  std::string rows = header;
  for (int number = 0; number < 9; ++number) rows += night(number, 1 + number / 200.0);
  write("old.csv", rows);
  write("new.csv", header + night(9, 2));
  const Outcome outcome = run(0, "nbodymark-report compare old.csv new.csv --ignore label --csv");
  EXPECT_EQ(distinct(parse_csv(outcome.out), "basis"), Texts{"history"});
}

TEST_F(Comparisons, AFolderOfNightsIsOneHistory) {
  for (int night = 0; night < 8; ++night)
    write(fmt::format("nights/{}.csv", night), kHeader + launch(fmt::format("n{}", night)));
  write("nights/crashed.csv", kHeader);
  write("slow.csv", kHeader + launch("x", everywhere(19)));
  write("usual.csv", kHeader + launch("y"));
  const std::string command = "nbodymark-report compare --fail-above 20 --csv nights ";
  EXPECT_TRUE(exits(run(0, command + "usual.csv"), 0));
  const Outcome outcome = run(0, command + "slow.csv --where bytes=64");
  EXPECT_TRUE(exits(outcome, 3));
  const Rows cases = parse_csv(outcome.out);
  EXPECT_EQ(distinct(cases, "base"), Texts{"nights"});
  EXPECT_EQ(distinct(cases, "basis"), Texts{"history"});
  // The noise is 1%, however large the change.
  EXPECT_NEAR(std::stod(cases.at(0)["low"]) * 19, 1, 0.15);
  EXPECT_NEAR(std::stod(cases.at(0)["high"]) * 19, 1, 0.15);
  EXPECT_EQ(distinct(parse_csv(run(0, command + "slow.csv --by file").out), "base"),
            Texts{"nights/0.csv"});
}

TEST_F(Comparisons, TheConclusionAndWhatDifferedComeFirst) {
  write("a.csv", kHeader + launches("a", 8));
  write("b.csv",
        kHeader + launches("b", 8, [](const auto&, int bytes) { return bytes < 1024 ? 2 : 0.25; }));
  write("a.runs.jsonl", record("a0", ""));
  write("b.runs.jsonl", record("b0", R"(,"OMPI_MCA_btl":"tcp,self")",
                               "MPICH Version:\\t4.0.2\\nMPICH Release", "n2"));
  const std::string text = run(0, "nbodymark-report compare a.csv b.csv").out;
  EXPECT_THAT(
      text, testing::ContainsRegex(
                "^b.csv is (3.9|4.0).x faster than a.csv in allgather from 1 KiB to 1 MiB a rank, "
                "in allreduce from 1 KiB to 1 MiB, in bcast from 1 KiB to 1 MiB .33 of 66 cases..\n"
                "b.csv is (1.9|2.0).x slower than a.csv in allgather from 1 B to 512 B a rank, "));
  EXPECT_LT(text.find("What differed"), text.find("Each case"));
  Texts found;
  for (const Row& row :
       parse_csv(run(0, "nbodymark-report compare a.csv b.csv --table differences --csv").out))
    found.insert(fmt::format("{}: {} > {}", row["what"], row["in_base"], row["in_new"]));
  EXPECT_EQ(found, (Texts{"MPI library: Open MPI v4.1.4 > MPICH Version: 4.0.2",
                          "OMPI_MCA_btl: unset > tcp,self", "host names: n1 > n2"}));

  write("b.runs.jsonl", record("b0", ""));
  EXPECT_THAT(run(0, "nbodymark-report compare a.csv b.csv").out,
              HasSubstr("records show the same"));
  write("b.runs.jsonl", "");
  EXPECT_THAT(run(0, "nbodymark-report compare a.csv b.csv").out, HasSubstr("has no run records"));
}

TEST_F(Comparisons, AKernelsVariantIsADifference) {
  const std::string header = "backend,N,interactions_per_second,variant\n";
  write("a.csv", header + "CUDA,64,100,wide\n");
  write("b.csv", header + "CUDA,64,200,narrow\n");
  EXPECT_THAT(run(0, "nbodymark-report compare a.csv b.csv").out,
              testing::ContainsRegex("variant +wide +narrow"));
  EXPECT_TRUE(
      exits(run(0, "nbodymark-report summary a.csv b.csv"), 0, "variant ('narrow' or 'wide')"));
}

TEST_F(Comparisons, RunsWithUnlikeSetupsAreNotPooled) {
  write("a.csv", kHeader + launches("a", 2));
  write("a.runs.jsonl", record("a0", "") + record("a1", ""));
  EXPECT_EQ(run(0, "nbodymark-report summary a.csv").err, "");
  write("a.runs.jsonl", record("a0", "") + record("a1", R"(,"OMPI_MCA_btl":"tcp")"));
  const Rows cases = parse_csv(run(0, "nbodymark-report summary a.csv --csv").out);
  EXPECT_EQ(cases.size(), 2 * 66U);
  EXPECT_EQ(cases.front()["setup"], "OMPI_MCA_btl unset");
  EXPECT_EQ(run(0, "nbodymark-report summary a.csv --by run_id").err, "");
  const std::string model = "nbodymark-report model a.csv --where operation=bcast,bytes=1";
  EXPECT_THAT(run(0, model).err, HasSubstr("of setup=OMPI_MCA_btl unset has too few"));
  EXPECT_THAT(run(0, model + ",run_id=a1").err, testing::Not(HasSubstr("setup")));
}

TEST_F(Comparisons, ChangesOfLevelAreFoundInTheOrderOfTime) {
  std::string text = kHeader;
  for (int day = 28; day > 0; --day) {
    const double factor = day == 4 || (day >= 12 && day < 20) ? 1.5 : 1;
    text += launch(fmt::format("202602{:02}T010000Z-0", day), in_range("bcast", 8, 8, factor));
  }
  write("a.csv", text);
  const Rows changes =
      parse_csv(run(0, "nbodymark-report summary a.csv --table changes --csv").out);
  ASSERT_EQ(changes.size(), 2U);
  EXPECT_EQ(changes[0]["time"] + ' ' + changes[1]["launch"], "2026-02-12T01:00:00Z 20");
  EXPECT_NEAR(changes[0].number("factor"), 1.5, 0.03);
  EXPECT_NEAR(changes[1].number("factor"), 1 / 1.5, 0.03);
}

TEST_F(Comparisons, AChangeTwoLaunchesFromAnEndIsDatedRight) {
  const Factor slow = in_range("bcast", 8, 8, 1.5);
  write("a.csv", kHeader + launches("a", 2, slow) + launches("b", 10) + launches("c", 2, slow));
  EXPECT_EQ(distinct(parse_csv(run(0, "nbodymark-report summary a.csv --table changes --csv").out),
                     "launch"),
            (Texts{"3", "13"}));
}

}  // namespace
}  // namespace nbodymark::test
