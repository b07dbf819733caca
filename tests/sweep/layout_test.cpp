// What other people's parsers rely on. Each expectation names the project that has it.

#include <algorithm>
#include <span>

#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::MatchesRegex;

class Layout : public Scratch {
 protected:
  /// From a benchmark's "# Benchmarking" line up to the next blank one.
  static Words imb_table(const Words& lines, const std::string& name) {
    const auto begin = std::ranges::find(lines, "# Benchmarking " + name + " ");
    const auto end = std::find(begin, lines.end(), "");
    EXPECT_NE(end, lines.end()) << "excalibur-tests and coltune need a blank line after " << name;
    return {begin, end};
  }

  static Words nccl_rows(const std::string& text) {
    Words rows = lines_of(text);
    std::erase_if(rows, [](const std::string& line) { return line.empty() || line[0] == '#'; });
    return rows;
  }
};

TEST_F(Layout, ImbsCommandLineGivesImbsTables) {
  const Outcome outcome =
      run(2, "nbodymark-sweep -npmin 2 -msglog 0:22 -time 1000 Bcast Allgather Allreduce");
  ASSERT_TRUE(exits(outcome, 0));
  for (const char* name : {"Bcast", "Allgather", "Allreduce"}) {
    const Words table = imb_table(lines_of(outcome.out), name);
    ASSERT_EQ(table.size(), name == std::string("Allreduce") ? 4U + 22 : 4U + 24);
    EXPECT_EQ(table[1], "# #processes = 2 ") << "excalibur-tests, PerfKitBenchmarker";
    EXPECT_EQ(table[2], "#" + std::string(64, '-'));
    EXPECT_EQ(table[3], "       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]")
        << "coltune";
    for (const std::string& row : std::span(table).subspan(4)) {
      EXPECT_THAT(row, MatchesRegex("( +[0-9]+){2}( +[0-9]+\\.[0-9]{2}){3}")) << "Ramble";
      EXPECT_EQ(row.size(), 65U);
      const Words cells = words_of(row);
      EXPECT_LE(std::stod(cells[2]), std::stod(cells[4]));
      EXPECT_LE(std::stod(cells[4]), std::stod(cells[3]));
    }
    EXPECT_THAT(table[4], testing::StartsWith("            0         1000"));
    EXPECT_THAT(table.back(), testing::StartsWith("      4194304           10"));
  }
  EXPECT_THAT(outcome.out, testing::EndsWith("\n\n\n# All processes entering MPI_Finalize\n\n"));
  EXPECT_THAT(lines_of(outcome.out).at(1), HasSubstr("nbodymark"));
}

TEST_F(Layout, PointToPointTablesHaveImbsBandwidth) {
  const Outcome outcome = run(
      2, "nbodymark-sweep -msglog 20:20 -iter 3 --output r.csv pingpong SENDRECV exchange barrier");
  ASSERT_TRUE(exits(outcome, 0));
  const Words lines = lines_of(outcome.out);
  EXPECT_EQ(words_of(imb_table(lines, "PingPong").at(3)),
            (Words{"#bytes", "#repetitions", "t[usec]", "Mbytes/sec"}));
  EXPECT_EQ(words_of(imb_table(lines, "Barrier").at(3)),
            (Words{"#repetitions", "t_min[usec]", "t_max[usec]", "t_avg[usec]"}));
  EXPECT_EQ(imb_table(lines, "Barrier").size(), 5U);
  const Rows large = where(rows("r.csv"), "bytes", "1048576");
  int at = 0;
  for (const auto& [name, messages] :
       {std::pair{"PingPong", 1}, {"Sendrecv", 2}, {"Exchange", 4}}) {
    EXPECT_NEAR(std::stod(words_of(imb_table(lines, name).back()).back()),
                messages * 1048576 / large.at(at++).number("t_max_us"), 0.006);
  }
}

TEST_F(Layout, SubTablesDoubleFromNpmin) {
  const Outcome outcome = run(5, "nbodymark-bcast -msglog 0:0 -iter 1");
  ASSERT_TRUE(exits(outcome, 0, ""));
  EXPECT_THAT(
      outcome.out,
      ContainsRegex("= 2 \n# \\( 3 additional processes waiting in MPI_Barrier\\)\n#-.*"
                    "= 4 \n# \\( 1 additional process waiting in MPI_Barrier\\)\n#-.*= 5 \n#-"));
}

TEST_F(Layout, NcclTestsCommandLineGivesItsTable) {
  const Outcome outcome =
      run(2, "nbodymark-allreduce --format nccl -b 8 -e 8M -f 2 -n 20 -w 5 -c 1");
  ASSERT_TRUE(exits(outcome, 0));
  const Words lines = lines_of(outcome.out);
  EXPECT_THAT(lines.at(0), MatchesRegex("# nbodymark .* transport=mpi .*"));
  EXPECT_THAT(
      outcome.out,
      HasSubstr("# nThread 1 nGpus 1 minBytes 8 maxBytes 8388608 step: 2(factor) warmup iters: 5 "
                "iters: 20 agg iters: 1 validation: 1 graph: 0"))
      << "PerfKitBenchmarker";
  EXPECT_THAT(lines,
              Contains(MatchesRegex("#  Rank  1 Group  0 Pid +[0-9]+ on +[^ ]+ device  0 .*")))
      << "CloudAI";
  EXPECT_THAT(lines,
              Contains(testing::ResultOf(
                  words_of, Words{"#", "size", "count", "type", "redop", "root", "time", "algbw",
                                  "busbw", "#wrong", "time", "algbw", "busbw", "#wrong"})))
      << "CloudAI, SuperBench";
  const Words table = nccl_rows(outcome.out);
  ASSERT_EQ(table.size(), 21U);
  for (const std::string& row : table) {
    EXPECT_THAT(row, MatchesRegex("( +[0-9]+){2} +float +sum +-1(( +[0-9.]+){3} +0){2}")) << "AWS";
    EXPECT_EQ(row.size(), 118U);
  }
  EXPECT_THAT(lines, Contains("# Out of bounds values : 0 OK")) << "ReFrame, Ramble";
  EXPECT_THAT(lines, Contains(MatchesRegex("# Avg bus bandwidth    : [0-9.]+ ")))
      << "Azure's sixth word";
  EXPECT_EQ(count_of(outcome.out, "bandwidth"), 1U) << "Azure, PerfKitBenchmarker";
  EXPECT_EQ(count_of(outcome.out, "out-of-place"), 1U) << "SuperBench";
  EXPECT_THAT(outcome.out, Not(ContainsRegex("FAILED|failure")));
}

TEST_F(Layout, NcclTestsSizeIsTheTotal) {
  const Outcome outcome =
      run(3, "nbodymark-allgather --format nccl -b 3K -e 3K -n 1 -c 0 -a 3 --output r.csv");
  ASSERT_TRUE(exits(outcome, 0));
  const Words cells = words_of(nccl_rows(outcome.out).at(0));
  EXPECT_THAT(std::span(cells).first(5),
              testing::ElementsAre("3072", "256", "float", "none", "-1"));
  EXPECT_EQ(cells.at(8), "N/A");
  const Row row = rows("r.csv").at(0);
  EXPECT_NEAR(std::stod(cells.at(5)), row.number("t_max_us"), 0.51);
  EXPECT_EQ(row["bytes"], "1024");
  EXPECT_EQ(row["status"], "unchecked");
  EXPECT_EQ(row["p50_us"], "");
  EXPECT_DOUBLE_EQ(row.number("busbw_gbs"), 3072e-9 / (row.number("t_avg_us") * 1e-6) * 2 / 3);
}

}  // namespace
}  // namespace nbodymark::test
