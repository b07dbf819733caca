#include "nbodymark/table/cells.hpp"
#include "nbodymark/table/shared_file.hpp"
#include "nbodymark/table/table_reader.hpp"
#include "nbodymark/table/text_file.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

TEST(Cells, NumbersAsPeopleWriteThem) {
  for (const char* cell : {"-1.5e3", "-1,5E+03", "-1.5D3", "-0.15d+04", "−1500"}) {
    EXPECT_EQ(parse_number(cell), -1500) << cell;
  }
  for (const char* cell : {"", "nan", "inf", "1e999", "1.2.3", "1,234.5", "0x10", "1e", "+-1"}) {
    EXPECT_EQ(parse_number(cell), std::nullopt) << cell;
  }
}

TEST(Cells, AnyTextReadsBackAndNoneIsAFormula) {
  for (const std::string text : {"", "plain", "-O3", "=1+1", "@x", "+x", "'q", " =pad ", "a,b;c",
                                 "say \"hi\"", "two\nlines", "\tx", "#1", "größe"}) {
    const std::string line = "1," + text_cell(text) + ",2\n";
    std::string_view unread = line;
    Cells cells;
    ASSERT_TRUE(take_record(unread, ',', cells));
    ASSERT_EQ(cells.size(), 3U) << text;
    EXPECT_EQ(cell_text(cells[1]), text);
    EXPECT_NE(cells[1].find_first_of("=+-@\t"), 0U) << text;
  }
}

using Files = Scratch;

TEST_F(Files, ATornLineIsNeverJoined) {
  write("a.csv", "a,b\n1,");
  SharedFile file(path("a.csv"));
  file.with_lock([&] { file.append("3,4"); });
  EXPECT_EQ(read("a.csv"), "a,b\n1,\n3,4\n");
}

TEST(Tables, ALineTornInsideQuotesSwallowsNoRow) {
  for (const std::string label : {"plain", R"("a,b")", R"("a""b")"}) {
    const std::string text = "n,label,m\n1,\"to\n2," + label + ",3\n4,\"a,";
    TableReader table(text, "a.csv", [](const Cells& names) { return names.front() == "n"; });
    std::size_t torn = 0;
    Cells read;
    while (table.next([&](std::size_t) { ++torn; })) read.push_back(table.row().front());
    EXPECT_EQ(read, Cells{"2"}) << label;
    EXPECT_EQ(torn, 2U) << label;
  }
}

TEST(Tables, NumbersInALabelDoNotChooseTheDelimiter) {
  for (const std::string label : {"ranks 1 2 4 8 16", "1;2;4;8;16", "1|2|4|8|16"}) {
    const std::string text = "n,label,m\n1," + label + ",3\n";
    TableReader table(text, "a.csv", [](const Cells& names) { return names.front() == "n"; });
    ASSERT_TRUE(table.next());
    EXPECT_EQ(table.row(), (Cells{"1", label, "3"}));
  }
}

TEST_F(Files, WhatCannotBeReadIsNamed) {
  write("wide.txt", std::string("\xFF\xFE"
                                "1\0",
                                4));
  write("long.txt", "12345");
  EXPECT_THAT(error_of([&] { read_text_file(path("wide.txt")); }), HasSubstr("UTF-16"));
  EXPECT_THAT(error_of([&] { read_text_file(path("long.txt"), 4); }), HasSubstr("limit"));
  EXPECT_THAT(error_of([&] { read_text_file(path("absent")); }), HasSubstr("No such file"));
  EXPECT_THAT(error_of([&] { read_text_file(path("")); }), HasSubstr("directory"));
}

}  // namespace
}  // namespace nbodymark::test
