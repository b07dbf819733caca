#include "nbodymark/schema/result_edits.hpp"

#include "nbodymark/table/shared_file.hpp"
#include "nbodymark/table/text_file.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

namespace fs = std::filesystem;

TEST(ResultEdits, AddedColumnsLeaveEveryOtherByte) {
  EXPECT_EQ(with_columns_added("\xEF\xBB\xBF"
                               "operation,bytes,t_avg_us,label\r\n"
                               "bcast,8,1.50,\"a,\nb\"\r\n"
                               "# a note\r\n\r\n"
                               "bcast,1\n"
                               "bcast,4,2,\"torn\n"
                               "operation,bytes,t_avg_us,label\n"
                               "bcast,16,2,",
                               "f", ResultKind::collective, {"p", "q"}),
            "\xEF\xBB\xBF"
            "operation,bytes,t_avg_us,label,p,q\r\n"
            "bcast,8,1.50,\"a,\nb\",,\r\n"
            "# a note\r\n\r\n"
            "bcast,1\n"
            "bcast,4,2,\"torn\n"
            "operation,bytes,t_avg_us,label,p,q\n"
            "bcast,16,2,,,");
}

TEST(ResultEdits, OnlyTheChosenCellsChange) {
  const auto at_8_bytes = [](ResultReader& row) -> std::optional<std::string> {
    return row.text(row.column("bytes").value()) == "8" ? std::optional("wrong") : std::nullopt;
  };
  EXPECT_EQ(with_cells_changed("operation,label,status,bytes,t_avg_us\n"
                               "bcast,\"x,ok,\"\"\",\"ok\",8,1\n"
                               "bcast,,ok,16,1\n",
                               "f", ResultKind::collective, "status", at_8_bytes),
            "operation,label,status,bytes,t_avg_us\n"
            "bcast,\"x,ok,\"\"\",wrong,8,1\n"
            "bcast,,ok,16,1\n");
}

using Replacing = Scratch;

TEST_F(Replacing, AWriterFollowsTheFileThatReplacedItsOwn) {
  SharedFile writer(path("a.csv"));
  writer.with_lock([&] { writer.append("1"); });
  edit_file(path("a.csv"), [](std::string_view text) { return "0\n" + std::string(text); });
  writer.with_lock([&] { writer.append("2"); });
  EXPECT_EQ(read("a.csv"), "0\n1\n2\n");
}

TEST_F(Replacing, PermissionsAndLinksStay) {
  constexpr auto kShared = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  write("a", "old");
  fs::permissions(path("a"), kShared);
  fs::create_symlink("a", path("link"));
  replace_file(path("link"), "new");
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_EQ(read("a"), "new");
  EXPECT_EQ(fs::status(path("a")).permissions(), kShared);
}

TEST_F(Replacing, AnEditThatFailsChangesNothing) {
  write("a", "old");
  for (const char* name : {"a", "absent"}) {
    EXPECT_EQ(error_of([&] {
                edit_file(path(name), [](auto) -> std::string { throw usage_error("no"); });
              }),
              "no");
  }
  EXPECT_EQ(read("a"), "old");
  EXPECT_FALSE(exists("absent"));
}

}  // namespace
}  // namespace nbodymark::test
