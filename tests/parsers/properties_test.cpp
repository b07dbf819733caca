// Files in seeds/ are valid input; those named finding-* once broke a property.

#include "tests/parsers/properties.hpp"

#include <gtest/gtest.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>

#include "nbodymark/table/cells.hpp"

namespace nbodymark::test {
namespace {

constexpr std::array kSplinters{
    "\n",       "\r",  ",", ";", "\t",   " ",   "\"",  "'", "#", "|",
    "=",        "-",   ".", "0", "e999", "nan", "N/A", "K", ":", "99999999999999999999",
    "\xc2\xa0", "\xff"};

std::string mutated(std::string text, std::mt19937& random) {
  for (auto edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random() % text.size();
    switch (random() % 4) {
      case 0:
        text.erase(at, 1 + random() % 8);
        break;
      case 1:
        text.insert(at, text.substr(random() % text.size(), random() % 80));
        break;
      case 2:
        text.resize(text.size() - random() % (text.size() - at));
        break;
      default:
        text.insert(at, kSplinters[random() % kSplinters.size()]);
    }
  }
  return text;
}

class Parser : public testing::TestWithParam<std::string> {};

TEST_P(Parser, DamagedInputIsRefusedOrKeepsItsProperties) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  const std::filesystem::directory_iterator folder(std::filesystem::path(SEEDS) / GetParam());
  std::set<bool> outcomes;
  testing::internal::CaptureStderr();
  for (const auto& file : std::set<std::filesystem::path>(begin(folder), end(folder))) {
    std::ifstream stream(file, std::ios::binary);
    const std::string seed(std::istreambuf_iterator<char>(stream), {});
    EXPECT_TRUE(check_parser(GetParam(), seed) || file.filename().string().starts_with("finding"))
        << file;
    for (int round = 0; round < 1000 && !HasFailure(); ++round) {
      const std::string text = mutated(seed, random);
      EXPECT_NO_THROW(outcomes.insert(check_parser(GetParam(), text))) << text;
    }
  }
  testing::internal::GetCapturedStderr();
  EXPECT_EQ(outcomes.size(), 2U);
}

INSTANTIATE_TEST_SUITE_P(Properties, Parser,
                         testing::Values("bodies", "calls", "topology", "limits", "log", "mummi",
                                         "records", "results", "flags"),
                         [](const auto& test) { return test.param; });

TEST(Properties, AnyTextSurvivesACell) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 20000; ++round) {
    const std::string text = mutated("a b", random);
    const std::string line = text_cell(text) + ",end\n";
    std::string_view rest = line;
    Cells cells;
    ASSERT_TRUE(take_record(rest, ',', cells) && cells.size() == 2 && rest.empty()) << line;
    ASSERT_EQ(cell_text(cells[0]), text);
  }
}

}  // namespace
}  // namespace nbodymark::test
