#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "tests/support/scratch.hpp"
#include "tests/support/settings.hpp"

namespace nbodymark::test {
namespace {

constexpr const char* kHeader =
    "backend,N,cpu_threads,mpi_ranks,gpus,precision,dt,interactions_per_second,status,label,run_"
    "id\n";

/// Trials at `rate` times 0.98 to 1.02, each from a launch of its own.
std::string trials(const std::string& backend_to_precision, double rate, int count = 9,
                   const std::string& label = "") {
  std::string text;
  for (int trial = 0; trial < count; ++trial) {
    text += fmt::format("{},0.001,{},ok,{},run{}\n", backend_to_precision,
                        rate * (1 + 0.04 * (trial / (count - 1.0) - 0.5)), label, trial);
  }
  return text;
}

class Reports : public Scratch {
 protected:
  Rows table(const std::string& arguments) {
    last = run(0, "nbodymark-report " + arguments + " --csv");
    return parse_csv(last.out);
  }
  Outcome last{};
};

TEST_F(Reports, SummaryKeepsUnlikeCasesAndWrongRowsOut) {
  write("a.csv", kHeader + trials("CPU/OpenMP,64,1,1,0,fp64", 100) +
                     trials("CPU/OpenMP,64,1,1,0,fp32", 200) + trials("MPI,64,2,2,0,fp64", 300) +
                     "MPI,64,2,2,0,fp64,0.001,1e9,wrong,,x\nMPI,64,2");
  const Rows cases = table("summary a.csv");
  ASSERT_EQ(cases.size(), 3U);
  EXPECT_TRUE(exits(last, 0, "1 row marked wrong"));
  EXPECT_TRUE(exits(last, 0, "a.csv:30: this row is incomplete"));
  EXPECT_EQ(cases[1]["speedup"], "");
  EXPECT_EQ(cases[2].number("median"), 300);
  EXPECT_DOUBLE_EQ(cases[2].number("low"), 300 * 0.985);  // the second of nine
  EXPECT_EQ(cases[2]["noise"], "steady");
  EXPECT_EQ(cases[2].number("speedup"), 3);
  EXPECT_EQ(cases[2].number("efficiency"), 0.75);
  EXPECT_EQ(cases[2]["base"], "CPU/OpenMP on 1");
}

TEST_F(Reports, WeakScalingIsAgainstTheCaseWithAsManyPairsForEachWorker) {
  write("a.csv", kHeader + trials("MPI,1000,1,1,0,fp64", 100) + trials("MPI,1414,1,2,0,fp64", 180) +
                     trials("MPI,2000,1,4,0,fp64", 320) + trials("MPI,3000,1,4,0,fp64", 390));
  const Rows cases = table("summary a.csv");
  ASSERT_EQ(cases.size(), 4U);
  EXPECT_DOUBLE_EQ(cases[1].number("efficiency"), 0.9);
  EXPECT_DOUBLE_EQ(cases[2].number("efficiency"), 0.8);
  EXPECT_EQ(cases[2]["base"], "MPI on 1 at N=1000 (weak)");
  EXPECT_EQ(cases[3]["efficiency"], "");
}

TEST_F(Reports, TwoCasesOfOneSizeKeepTheirWeakBase) {
  write("a.csv", kHeader + trials("MPI,1000,1,1,0,fp64", 100) + trials("MPI,2000,1,4,0,fp64", 320) +
                     trials("MPI,2000,2,2,0,fp64", 360));
  Texts efficiencies;
  for (const Row& row : where(table("summary a.csv"), "N", "2000"))
    efficiencies.insert(row["efficiency"]);
  EXPECT_EQ(efficiencies, (Texts{"0.8", "0.9"}));
}

TEST_F(Reports, ASlowCopyIsAnOutlier) {
  write("a.csv",
        "backend,N,interactions_per_second,copy\nMPI,64,100,a\nMPI,64,101,b\nMPI,64,70,c\n");
  const Rows found = table("summary a.csv --table outliers");
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0]["copy"], "c");
  EXPECT_DOUBLE_EQ(found[0].number("factor"), 0.7);
}

TEST_F(Reports, ARequirementIsAnAcceptanceMark) {
  write("a.csv", kHeader + trials("MPI,64,1,2,0,fp64", 100) + trials("MPI,128,1,2,0,fp64", 200));
  write("crashed.log", "Segmentation fault\n");
  const auto summary = [&](const std::string& flags) {
    return run(0, "nbodymark-report summary a.csv " + flags);
  };
  EXPECT_TRUE(exits(summary("--require 'interactions_per_second>=100'"), 0));
  EXPECT_TRUE(
      exits(summary("--require 'interactions_per_second>100'"), 3, "missed in 1 of 2 cases"));
  EXPECT_TRUE(exits(summary("--require 'interactions_per_second>100' --where N=128"), 0));
  EXPECT_TRUE(
      exits(summary("crashed.log --require 'interactions_per_second>1'"), 3, "without results"));
  EXPECT_TRUE(exits(summary("--require 'speed>1'"), 2, "no file has a column named"));
  EXPECT_TRUE(
      exits(summary("--require 'N>1' --where backend=cpu"), 2, "other values of backend are: MPI"));
}

TEST_F(Reports, RulesHaveAScopeAndDerivedColumns) {
  write("a.csv", kHeader + trials("MPI,8192,1,1,0,fp64", 1e9) +
                     trials("MPI,8192,1,2,0,fp64", 1.5e9) + trials("MPI,64,1,1,0,fp64", 1e8));
  for (const auto& [rule, code] : {std::pair("gflops>=19.9 where N>=8K", 0),
                                   {"gflops>=20.1 where N>=8K", 3},
                                   {"gflops>=19.9 where N=8K,N=64", 3},
                                   {"gflops>=29 where backend=mpi,mpi_ranks!=1", 0},
                                   {"efficiency>=0.74 where N>64", 0},
                                   {"efficiency>=0.76 where N>64", 3},
                                   {"gflops>=1 where N>8K", 3},
                                   {"gflops>=1 where M>8K", 2}}) {
    EXPECT_TRUE(
        exits(run(0, "nbodymark-report summary a.csv --require '" + std::string(rule) + "'"), code))
        << rule;
  }
  EXPECT_EQ(distinct(table("summary a.csv --where 'N<8K'"), "N"), Texts{"64"});
  EXPECT_EQ(distinct(table("summary a.csv --where 'efficiency<0.9'"), "mpi_ranks"), Texts{"2"});
  EXPECT_EQ(table("summary a.csv --where 'gflops>10,mpi_ranks=1'").size(), 1U);
}

TEST_F(Reports, SaysWhereABackendOvertakesOrThatItCannotTell) {
  write("a.csv", kHeader + trials("CPU/OpenMP,1,1,1,0,fp64", 100) +
                     trials("CPU/OpenMP,2,1,1,0,fp64", 100) +
                     trials("CPU/OpenMP,4,1,1,0,fp64", 100) + trials("CUDA,1,1,1,1,fp64", 50) +
                     trials("CUDA,2,1,1,1,fp64", 100.1) + trials("CUDA,4,1,1,1,fp64", 200));
  EXPECT_EQ(
      table("summary a.csv --table overtakes").at(0)["finding"],
      "CPU/OpenMP leads from N=1; CUDA overtakes between N=1 and 4; the data cannot tell at N=2");
}

TEST_F(Reports, FitsRecoverLatencyAndBandwidth) {
  std::string text = "operation,bytes,total_bytes,t_avg_us\n";
  for (int bytes = 8; bytes < 1 << 24; bytes *= 4)
    text += fmt::format("bcast,{0},{0},{1}\n", bytes, 3 + bytes / 12e3);
  write("a.csv", text);
  const Row fit = table("summary a.csv --table fits").at(0);
  EXPECT_NEAR(fit.number("latency_us"), 3, 1e-9);
  EXPECT_NEAR(fit.number("bandwidth_gbs"), 12, 1e-9);
}

TEST_F(Reports, ASpreadsheetsCopyReadsTheSameOrIsRefused) {
  const std::string clean = kHeader + trials("MPI,8192,1,2,0,fp64", 100.5, 9, "'-O3");
  write("a.csv", clean);
  std::string german = clean;
  std::ranges::replace(german, ',', ';');
  std::ranges::replace(german, '.', ',');
  write("b.csv", "\xEF\xBB\xBFResults;;;\r\n;;;\r\n" + german);
  EXPECT_EQ(run(0, "nbodymark-report summary b.csv").out,
            run(0, "nbodymark-report summary a.csv").out);
  EXPECT_THAT(run(0, "nbodymark-report summary b.csv").out, HasSubstr("label=-O3"));
  for (const char* bodies : {"8.192", "8.19E+03", "\"8,192\""}) {
    write("c.csv", kHeader + trials(fmt::format("MPI,{},1,2,0,fp64", bodies), 100));
    EXPECT_TRUE(exits(run(0, "nbodymark-report summary c.csv"), 2, "thousands")) << bodies;
  }
}

TEST_F(Reports, CompareJudgesEachCaseAndListsTheRest) {
  write("old.csv", kHeader + trials("MPI,1,1,2,0,fp64", 100) + trials("MPI,2,1,2,0,fp64", 100) +
                       trials("MPI,4,1,2,0,fp64", 100) + trials("MPI,8,1,2,0,fp64", 100));
  write("new.csv", kHeader + trials("MPI,1,1,2,0,fp64", 125, 9, "v2") +
                       trials("MPI,2,1,2,0,fp64", 80, 9, "v2") +
                       trials("MPI,4,1,2,0,fp64", 100, 9, "v2") +
                       trials("MPI,8,1,2,0,fp32", 100, 9, "v2"));
  const Rows cases = table("compare old.csv new.csv");
  ASSERT_EQ(cases.size(), 3U);
  EXPECT_EQ(cases[0]["verdict"] + ' ' + cases[1]["verdict"] + ' ' + cases[2]["verdict"],
            "faster slower same");
  EXPECT_EQ(distinct(cases, "basis"), Texts{"launches"});
  EXPECT_EQ(last.err,
            "nbodymark: warning: 2 cases could not be compared; see the table unmatched\n");
  EXPECT_EQ(distinct(table("compare old.csv new.csv --table unmatched"), "why"),
            (Texts{"only in base", "only in new"}));
  EXPECT_NEAR(table("compare old.csv new.csv --table means").back().number("overall"), 1, 1e-12);
  EXPECT_TRUE(
      exits(run(0, "nbodymark-report compare old.csv new.csv --allow-missing --fail-above 20"), 3,
            "1 case is more than 20% slower"));
  EXPECT_TRUE(
      exits(run(0, "nbodymark-report compare old.csv new.csv --allow-missing --fail-above 26"), 0));
}

TEST_F(Reports, TheGateDoesNotPassOnNothingOrOnWrongRows) {
  write("old.csv", kHeader + trials("MPI,1,1,2,0,fp64", 100));
  const auto gate = [&](const std::string& rows) {
    write("new.csv", rows);
    return run(0, "nbodymark-report compare old.csv new.csv --fail-above 5");
  };
  EXPECT_TRUE(exits(gate(kHeader + trials("MPI,1,1,4,0,fp64", 100)), 3,
                    "nothing in new.csv could be compared"));
  EXPECT_TRUE(exits(gate(kHeader), 3, "nothing in new.csv"));
  EXPECT_TRUE(
      exits(gate(read("old.csv") + "MPI,1,1,2,0,fp64,0.001,100,wrong,,x\n"), 3, "wrong or failed"));
  EXPECT_TRUE(exits(gate(kHeader + std::string("MPI,1,1,2,0,fp64,0.001,90,ok,,x\n")), 3,
                    "1 case is more than 5% slower"));
  write("old.csv", kHeader + trials("MPI,1,1,2,0,fp64", 100, 3));
  EXPECT_TRUE(exits(gate(read("new.csv")), 3, "ratio alone"));
}

TEST_F(Reports, EveryFormatShowsTheSameCasesAndLabelsStayText) {
  write("a.csv", kHeader + trials("MPI,64,1,2,0,fp64", 100, 9, "a|b <i>") +
                     trials("MPI,64,1,2,0,fp64", 50, 9, "c") +
                     "MPI,64,1,2,0,fp64,0.001,1,wrong,c,x\n");
  const std::string summary =
      "nbodymark-report summary a.csv --require 'interactions_per_second>60' ";
  EXPECT_EQ(run(0, summary + "--format csv").out, run(0, summary + "--csv").out);
  const Outcome outcome = run(0, summary + "--format json");
  EXPECT_TRUE(exits(outcome, 3));
  const auto json = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(json.at("verdict"), "fail");
  EXPECT_THAT(json.at("warnings").dump(), HasSubstr("1 row marked wrong"));
  const nlohmann::json& first = json.at("tables").at("cases").at("rows").at(0);
  EXPECT_EQ(first.at("label"), "a|b <i>");
  EXPECT_EQ(first.at("median"), 100);
  EXPECT_THAT(run(0, summary + "--format markdown").out, HasSubstr(R"(| a\|b \<i\> |)"));
  EXPECT_TRUE(exits(run(0, summary + "--format xml"), 2, "json"));
}

TEST_F(Reports, CompareByAColumn) {
  write("a.csv", kHeader + trials("CPU/OpenMP,1,2,1,0,fp64", 100) + trials("MPI,1,1,2,0,fp64", 50));
  EXPECT_EQ(table("compare a.csv --by backend --base mpi").at(0).number("speedup"), 2);
  EXPECT_TRUE(exits(run(0, "nbodymark-report compare a.csv"), 2, "every row has the same label"));
}

TEST_F(Reports, AFilePastTheLimitIsRefusedUnread) {
  write("huge.csv", "");
  std::filesystem::resize_file(path("huge.csv"), std::uintmax_t{3} << 30);
  EXPECT_TRUE(exits(run(0, "nbodymark-report summary huge.csv"), 2, "limit of 2 GiB"));
}

class Plots : public Scratch {
 protected:
  void SetUp() override {
    if (run(0, "nbodymark-plot --version").err.find("matplotlib") != std::string::npos)
      GTEST_SKIP() << "no matplotlib";
    const std::string hostile = "<script>$\\frac$";
    write("a.csv", kHeader + trials("MPI,64,1,1,0,fp64", 100, 9, hostile) +
                       trials("MPI,64,1,2,0,fp64", 190, 9, hostile) +
                       trials("MPI,64,1,1,0,fp64", 90, 9, "b"));
    write("b.log",
          "# OSU MPI Broadcast Latency Test v7.4\n# Size Avg Latency(us)\n1024 2.50\n1048576 "
          "90.00\n");
  }
};

TEST_F(Plots, ThePageIsOneOfflineFileAndLabelsStayText) {
  write(
      "a.runs.jsonl",
      R"({"run_id":"run0","time":"t","hosts":[{"name":"n1","cpu":"Fast & Co","gpus":[]}],"ranks":2,"mpi":"m",)"
      R"("cuda":null,"nccl":null,"compiler":"c","commit":"x","job_id":null,"command":["nbodymark"]})"
      "\n");
  ASSERT_TRUE(exits(run(0, "nbodymark-plot a.csv b.log --by label --output r.html"), 0));
  const std::string page = read("r.html");
  EXPECT_EQ(count_of(page, "src=\"data:image/svg+xml"), 6U);
  for (const std::string title : {"Strong scaling", "Parallel efficiency", "Time against",
                                  "Bus bandwidth", "Speed-up", "From run to run"})
    EXPECT_THAT(page, HasSubstr("<img alt=\"" + title));
  EXPECT_THAT(page, HasSubstr("&lt;script&gt;$\\frac$"));
  EXPECT_THAT(page, HasSubstr("1 x Fast &amp; Co"));
  EXPECT_THAT(page, Not(testing::ContainsRegex("<script|https?:")));
}

TEST_F(Plots, CandidatesAreNotPooledAndGetTheirOwnFigure) {
  std::string csv =
      "operation,transport,timing,options,ranks,bytes,total_bytes,t_avg_us,p50_us,status\n";
  for (const char* row : {"default,2,8,8,6,5", "ring,2,8,8,2,2", "ring stage=gain,2,8,8,3,3"})
    csv += std::string("bcast,mpi,barrier,algorithm=") + row + ",ok\n";
  write("t.csv", csv);
  EXPECT_EQ(parse_csv(run(0, "nbodymark-report summary --csv t.csv").out).size(), 3U);
  EXPECT_EQ(run(0, "nbodymark-plot t.csv --output f.svg").out, "f.svg\n");
  EXPECT_THAT(read("f.svg"), HasSubstr("Each candidate against the default"));
  EXPECT_THAT(read("f.svg"), HasSubstr("Ratios of medians of the median"));
}

TEST_F(Plots, OnlyTheReportsOwnFiguresAreRounded) {
  write("a.csv", kHeader + trials("MPI,12345678,1,1,0,fp64", 123456.7, 9, "1.23456") +
                     trials("MPI,64,1,1,0,fp64", 100, 9, "2.28.9"));
  write(
      "a.runs.jsonl",
      std::string(9, '\0') +
          R"({"run_id":"run0","time":"t","hosts":[{"name":"10.0.0.1","cpu":"c","gpus":[]}],"ranks":2,"mpi":"m",)"
          R"("cuda":"12.40","nccl":"2.28.9","job_id":"12345678","command":["nbodymark"]})");
  const Outcome page = run(0, "nbodymark-plot a.csv --output -");
  ASSERT_TRUE(exits(page, 0));
  EXPECT_FALSE(exists("-"));
  EXPECT_THAT(page.out, testing::EndsWith("</html>\n"));
  for (const std::string cell : {">10.0.0.1<", ">12.40<", ">2.28.9<", "<td>12345678<",
                                 "number\">12345678<", ">1.23456<", ">1.235e+05<"})
    EXPECT_THAT(page.out, HasSubstr(cell));
}

TEST_F(Plots, PipesAreReadAndControlCharactersLeftOut) {
  write("a.csv", kHeader + trials("MPI,64,1,1,0,fp64", 100, 9, "a\033[1m\001b") +
                     trials("MPI,64,1,1,0,fp64", 90, 9, "c"));
  for (const std::string file : {"-", "/dev/stdin"}) {
    ASSERT_TRUE(exits(shell("cat a.csv | " +
                            command_line(0, "nbodymark-plot --figure rate --output f.svg " + file)),
                      0));
    EXPECT_THAT(read("f.svg"), HasSubstr("a [1m b"));
    EXPECT_EQ(read("f.svg").find_first_of("\001\033"), std::string::npos);
  }
}

TEST_F(Plots, WindowsGiveBandwidthAndNonblockingCallsOverlap) {
  const std::string cases = (source_folder() / "tests/cases").string();
  EXPECT_EQ(run(0, "nbodymark-plot --output f.svg " + cases + "/osu-bandwidth.log").out,
            "f.svg\nf-bandwidth.svg\n");
  EXPECT_THAT(read("f-bandwidth.svg"), HasSubstr("pairs=2 window=64"));
  EXPECT_THAT(read("f.svg"), HasSubstr("time per message"));
  ASSERT_TRUE(exits(
      run(0, "nbodymark-plot --figure overlap --output f.svg " + cases + "/nonblocking.log"), 0));
  EXPECT_THAT(read("f.svg"), HasSubstr("overlap (%)"));
}

TEST_F(Plots, ThePageLeadsWithAHeadlineAndColumnsHaveUnits) {
  write("c.csv", "operation,ranks,bytes,total_bytes,t_avg_us\nallgather,4,8,32,2.5\n");
  const std::string page = run(0, "nbodymark-plot c.csv --output -").out;
  EXPECT_LT(page.find("Lowest time per call: 2.5 µs (allgather, 4 ranks, at 32 B in all)."),
            page.find("<img"));
  EXPECT_THAT(page, HasSubstr("<th>median<small>µs</small></th>"));
}

TEST_F(Plots, ASeriesKeepsItsColourAndWeakScalingItsBase) {
  write("a.csv", kHeader + trials("MPI,1000,1,1,0,fp64", 100, 9, "a") +
                     trials("MPI,1000,1,1,0,fp64", 100, 9, "b") +
                     trials("MPI,3000,1,9,0,fp64", 600, 9, "b"));
  ASSERT_TRUE(exits(
      run(0,
          "nbodymark-plot a.csv --figure weak --figure efficiency --figure history --output f.svg"),
      0));
  for (const char* file : {"f.svg", "f-efficiency.svg"})
    EXPECT_THAT(read(file), testing::ContainsRegex("<!-- 1 -->.*<!-- 9 -->.*<!-- cores -->"))
        << file;
  EXPECT_THAT(read("f-history.svg"), HasSubstr("N = 3000"));

  // A case is in its own curve of `rate`, whatever its base.
  write("a.csv", kHeader + trials("MPI,1000,1,1,0,fp64", 100, 9) +
                     trials("MPI,3000,1,9,0,fp64", 600, 9) + trials("MPI,5000,1,9,0,fp64", 700, 9));
  ASSERT_TRUE(exits(run(0, "nbodymark-plot a.csv --figure rate --output f.svg"), 0));
  EXPECT_EQ(count_of(read("f.svg"), "9 ranks"), 1U);

  write("a.csv", kHeader + trials("MPI,64,1,1,0,fp64", 100, 9, "a") +
                     trials("MPI,64,1,1,0,fp64", 90, 9, "b"));
  ASSERT_TRUE(exits(run(0, "nbodymark-plot a.csv --figure ratio-nbody --output f.svg"), 0));
  EXPECT_THAT(read("f.svg"), HasSubstr("#d55e00"));  // the second colour, as in `rate`
  EXPECT_THAT(read("f.svg"), Not(HasSubstr("#0072b2")));
}

TEST_F(Plots, PairsGiveAHeatMapAndNoCurves) {
  std::string text = "operation,transport,ranks,bytes,total_bytes,host_a,host_b,t_avg_us,status\n";
  for (const char* pair : {"n1,n2,1.5", "n1,n10,47", "n2,n10,1.5"})
    text += fmt::format("pingpong,mpi,2,8,8,{},ok\n", pair);
  write("pairs.csv", text);
  EXPECT_EQ(run(0, "nbodymark-plot pairs.csv --output f.svg").out, "f.svg\n");
  EXPECT_EQ(count_of(read("f.svg"), "<!-- 47 -->"), 2U);
  EXPECT_EQ(count_of(read("f.svg"), "<!-- n10 -->"), 2U);
}

TEST_F(Plots, EachFormatIsWrittenAndErrorsPassThrough) {
  EXPECT_EQ(run(0, "nbodymark-plot b.log --output f.png").out, "f.png\nf-bandwidth.png\n");
  EXPECT_THAT(read("f.png"), testing::StartsWith("\x89PNG"));
  ASSERT_TRUE(exits(run(0, "nbodymark-plot b.log --figure latency --output f.svg"), 0));
  EXPECT_THAT(read("f.svg"), HasSubstr("1 MiB"));
  ASSERT_TRUE(exits(run(0, "nbodymark-plot b.log --output f.pdf"), 0));
  EXPECT_THAT(read("f.pdf"), HasSubstr("/Count 2"));
  EXPECT_TRUE(
      exits(run(0, "nbodymark-plot absent.csv --output f.png"), 2, "cannot read absent.csv"));
  EXPECT_TRUE(exits(run(0, "nbodymark-plot b.log --output f.gif"), 2, "must end in"));
}

}  // namespace
}  // namespace nbodymark::test
