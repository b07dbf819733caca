#include <sstream>

#include "nbodymark/core/names.hpp"
#include "src/sweep/frontends/nccl/table.hpp"
#include "tests/support/lines.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

using ExternalNcclTests = SharedData;

/// The log's times are rounded, which may tip a bandwidth's last digit.
void expect_same_bandwidth(const std::string& ours, const std::string& theirs,
                           const std::string& time) {
  const double slack = (time.find('.') == std::string::npos ? 0.5 : 0.05) / std::stod(time);
  EXPECT_NEAR(std::stod(ours), std::stod(theirs), 0.0101 + slack * std::stod(theirs));
}

TEST_F(ExternalNcclTests, OurPrinterGivesThePublishedBandwidthsFromThePublishedTimes) {
  const Choices choices;
  const auto printer =
      make_nccl_table(choices, {.sizes = {8}, .devices = {{}, {}, {}, {}}, .order = {0, 1, 2, 3}});
  const Series series{&benchmark_of(*find_operation("allreduce")),
                      find_operation("allreduce"),
                      {},
                      4,
                      4,
                      row_of(kDataTypes, TypeId::fp32),
                      Reduction::sum,
                      0};
  int rows = 0;
  int footers = 0;
  for (const std::string& line : lines_of(read(data("published/nccl-three-transports.txt")))) {
    const Words theirs = words_of(line);
    if (theirs.size() == 12 && theirs[2] == "float") {
      printer->begin_series(series);
      const std::size_t count = std::stoul(theirs[1]);
      const std::array<CallResult, 2> results{
          {{{{.mean_us = std::stod(theirs[4])}}, {count, 4 * count}},
           {{{.mean_us = std::stod(theirs[8])}}, {count, 4 * count}}}};
      const Words ours = words_of(printer->row(series, results));
      EXPECT_EQ(ours[0], theirs[0]);
      for (const int field : {5, 6, 9, 10})
        expect_same_bandwidth(ours[field + 1], theirs[field], theirs[field < 8 ? 4 : 8]);
      ++rows;
    } else if (line.find("Avg bus bandwidth") != std::string::npos) {
      const Words ours = words_of(lines_of(printer->end_series(series, nullptr)).at(1));
      EXPECT_NEAR(std::stod(ours.back()) / std::stod(theirs.back()), 1, 5e-5);
      ++footers;
    }
  }
  EXPECT_EQ(rows, 75);
  EXPECT_EQ(footers, 3);
}

TEST_F(ExternalNcclTests, OurHeadingsAreThoseOfARealLog) {
  const Choices choices;
  const Series series{&benchmark_of(*find_operation("alltoall")),
                      find_operation("alltoall"),
                      {},
                      1,
                      1,
                      row_of(kDataTypes, TypeId::fp64),
                      Reduction::none,
                      0};
  const Words ours =
      lines_of(make_nccl_table(choices, {.sizes = {8}, .devices = {RankDevice()}, .order = {0}})
                   ->begin_series(series));
  const Words theirs = lines_of(read(data("logs/nccl_2.17_exponent.log")));
  for (const std::string& heading : std::span(ours).last(3)) {
    EXPECT_THAT(theirs, testing::Contains(testing::ResultOf(words_of, words_of(heading))));
  }
}

}  // namespace
}  // namespace nbodymark::test
