#include "nbodymark/results/load.hpp"

#include <fmt/format.h>

#include "nbodymark/results/setups.hpp"
#include "nbodymark/schema/case_options.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

using testing::ElementsAre;

constexpr const char* kHeader = "operation,ranks,bytes,t_avg_us,status,run_id\n";

class Loader : public Scratch {
 protected:
  Results loaded(const Cells& names, const std::string& where = "") {
    Selection selection;
    for (const std::string& name : names) selection.add(path(name));
    if (!where.empty()) add_conditions(selection.where, where, "");
    return load(selection, {}, messages);
  }
  static Cells cells(const DataColumn& column, RowSpan rows) {
    Cells found;
    for (const RowIndex row : rows) found.push_back(column.cell(row));
    return found;
  }
  static Cells setups(const Results& results) {
    return cells(setup_column(results, Groups(results.rows,
                                              results.identifying_columns(ResultKind::collective))),
                 results.rows);
  }

  Messages messages;
};

TEST_F(Loader, CsvsAndLogsShareOneTable) {
  write("a.csv", kHeader + std::string("bcast,2,8,1.5,ok,a\nbcast,2,16,nan,wrong,a\n"));
  write("b.log", "# OSU MPI Allgather Latency Test v7.4\n# Size Avg Latency(us)\n1024 2.50\n");
  const Results results = loaded({"a.csv", "b.log"});
  EXPECT_THAT(cells(results["operation"], results.rows),
              ElementsAre("bcast", "bcast", "allgather"));
  EXPECT_THAT(results["bytes"].numbers(results.rows), ElementsAre(8, 16, 1024));
  EXPECT_EQ(results["t_avg_us"].number(2), 2.5);
  EXPECT_EQ(results["ranks"].number(2), std::nullopt);
  EXPECT_EQ(results.status(1), Status::wrong);
  EXPECT_EQ(results.status(2), Status::unchecked);
  EXPECT_EQ(results.runs[results.run_of(0)].id, "a");
  EXPECT_EQ(results.runs[results.run_of(2)].origin, RunOrigin::log);
}

TEST_F(Loader, ANumberIsOneKeyHoweverItWasSaved) {
  write("a.csv",
        kHeader + std::string("bcast,2,1000,1,ok,a\nbcast,2.0,1000.0,2,ok,b\nbcast,2,8,3,ok,b\n"));
  const Results results = loaded({"a.csv"});
  const Groups groups(results.rows, {&results["ranks"], &results["bytes"]});
  ASSERT_EQ(groups.size(), 2U);
  EXPECT_THAT(groups[0], ElementsAre(0, 1));
}

TEST_F(Loader, ALargeFileLosesNoRowAndKeepsItsLineNumbers) {
  constexpr int kRows = 40'000;
  for (const std::string label : {"plain", "\"a, b\"", "\"two\nlines\""}) {
    std::string text = "operation,bytes,t_avg_us,label\r\n";
    for (int row = 0; row < kRows; ++row) text += fmt::format("bcast,{},1,{}\r\n", row, label);
    write("a.csv", text);
    const Results results = loaded({"a.csv"});
    ASSERT_EQ(results.size(), kRows) << label;
    EXPECT_EQ(results["bytes"].count_of_codes(), kRows + 1);
    EXPECT_EQ(results["label"].count_of_codes(), 2);
    EXPECT_THAT(messages.lines, testing::IsEmpty());
    write("a.csv", text + "bcast,8,fast,\r\n");
    EXPECT_THAT(error_of([&] { loaded({"a.csv"}); }),
                HasSubstr(fmt::format("a.csv:{}:", count_of(text, "\n") + 1)));
  }
}

TEST_F(Loader, WhereSelectsRowsAndKeepsTheRest) {
  write("a.csv",
        kHeader + std::string("bcast,2,8,1,ok,a\ngather,2,2048,2,ok,a\nscatter,2,2048,3,ok,a\n"));
  const Results results = loaded({"a.csv"}, "operation=BCAST,operation=gather,bytes>1K");
  EXPECT_THAT(results.selected, ElementsAre(1));
  EXPECT_EQ(results.rows.size(), 3U);
  EXPECT_TRUE(incomplete_runs(results, messages).empty());
}

TEST_F(Loader, LabelsMatchAsTextInJoinedFilesWithByteOrderMarks) {
  const std::string header = "\xEF\xBB\xBFoperation,bytes,t_avg_us,status,label\n";
  write("a.csv", header + "bcast,8,1,ok,1.1\n" + header + "bcast,8,2,ok,1.10\n");
  EXPECT_THAT(loaded({"a.csv"}, "label=1.10").selected, ElementsAre(1));
  EXPECT_THAT(loaded({"a.csv"}, "label!=1.10").selected, ElementsAre(0));
}

TEST_F(Loader, ARowThatTwoFilesHaveCountsOnce) {
  write("a.csv", kHeader + std::string("bcast,2,8,1,ok,a\n"));
  write("b.csv", read("a.csv") + "bcast,2,8,1,ok,b\n");
  const Results results = loaded({"a.csv", "b.csv"});
  EXPECT_THAT(cells(results["run_id"], results.rows), ElementsAre("a", "b"));
}

TEST_F(Loader, ARunWithFewerRowsThanItPlannedIsIncomplete) {
  write("a.csv", kHeader + std::string("bcast,2,8,1,ok,a\nbcast,2,8,2,ok,b\n"));
  write("a.runs.jsonl", R"({"run_id":"a","planned_rows":1})"
                        "\n"
                        R"({"run_id":"b","planned_rows":2})"
                        "\n");
  const Results results = loaded({"a.csv"});
  EXPECT_THAT(incomplete_runs(results, messages),
              ElementsAre(testing::Field(&IncompleteRun::run_id, "b")));
}

TEST_F(Loader, RunsOverDifferentTransportsHaveDifferentSetups) {
  write("a.csv", kHeader + std::string("bcast,2,8,1,ok,a\nbcast,2,8,9,ok,b\nbcast,2,8,2,ok,c\n"));
  const auto record = [](const char* id, const char* btl) {
    return fmt::format(R"({{"run_id":"{}","variables":{{"OMPI_MCA_btl":"{}"}}}})"
                       "\n",
                       id, btl);
  };
  write("a.runs.jsonl", record("a", "sm") + record("b", "tcp") + record("c", "sm"));
  EXPECT_THAT(setups(loaded({"a.csv"})),
              ElementsAre("OMPI_MCA_btl=sm", "OMPI_MCA_btl=tcp", "OMPI_MCA_btl=sm"));
  write("a.runs.jsonl", record("a", "sm") + record("b", "sm") + record("c", "sm"));
  EXPECT_THAT(setups(loaded({"a.csv"})), ElementsAre("", "", ""));
}

TEST_F(Loader, ProgramsThatTimeOneOperationDifferentlyHaveDifferentSetups) {
  write("a.csv",
        "operation,ranks,bytes,t_avg_us,program,run_id\npingpong,2,8,1,osu_latency,a\n"
        "pingpong,2,8,2,osu_multi_lat,b\npingpong,2,8,3,,c\n");
  EXPECT_THAT(setups(loaded({"a.csv"})), ElementsAre("osu_latency", "osu_multi_lat", "not OSU"));
}

TEST(DataColumns, KeepEveryCellWhileTheyGrowFromOneValueToSeveral) {
  DataColumn column;
  for (const RowIndex row : {0, 1, 2}) column.set(row, Number(7));
  EXPECT_TRUE(column.is_constant_up_to(2));
  column.set(4, Number(0));
  column.set(1, Number(-2.5));
  Cells found;
  for (RowIndex row = 0; row < 6; ++row) found.push_back(column.cell(row));
  EXPECT_THAT(found, ElementsAre("7", "-2.5", "7", "", "0", ""));
}

TEST(OptionsOfACase, EqualSettingsHaveEqualTextAndUnknownWordsStay) {
  const CaseOptions options("window=64 future=1 root_shift");
  EXPECT_EQ(options, CaseOptions("root_shift  window=64 future=1"));
  EXPECT_EQ(options.text(), "root_shift window=64 future=1");
  EXPECT_EQ(options.value(Option::window), "64");
  EXPECT_FALSE(options.has(Option::no_sync));
}

}  // namespace
}  // namespace nbodymark::test
