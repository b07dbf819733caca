#include "src/nbody/input/counted_rows.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kFewestInRow = 5;  // mass, x, y, vx and vy

struct Numbers {
  /// By the delimiter that gives the most, since the leading lines need not have the rows'.
  explicit Numbers(std::string_view line) {
    for (const char delimiter : {kBlanks, ';', ',', '|'}) {
      Cells cells;
      std::string_view unread = line.substr(0, line.find_first_of("#!"));
      take_record(unread, delimiter, cells);
      std::erase(cells, "");
      std::vector<double> found;
      for (const std::string& cell : cells) {
        if (const auto value = parse_number(cell)) found.push_back(*value);
      }
      if (found.size() <= values.size()) continue;
      values = std::move(found);
      has_words = cells.size() > values.size();
    }
  }

  std::vector<double> values;
  bool has_words = false;
};

bool is_blank_or_comment(std::string_view line) {
  const auto first = line.find_first_not_of(" \t,;|");
  return first == std::string_view::npos || line[first] == '#';
}

}  // namespace

std::optional<CountedRows> find_counted_rows(std::string_view text, const TableReader& table) {
  CountedRows counted;
  std::vector<std::pair<double, std::size_t>> leading;  // with their lines
  std::size_t rows = 0;
  std::size_t width = 0;
  const auto count = [&] {
    return std::ranges::find(leading, static_cast<double>(rows),
                             [](const auto& entry) { return entry.first; });
  };
  std::size_t number = 1;
  for (; !text.empty(); ++number) {
    std::string_view line = take_line(text);
    if (!is_blank_or_comment(line)) {
      const Numbers numbers(line);
      const bool is_trailer =
          rows > 0 && numbers.values.size() != width && count() != leading.end();
      if (numbers.values.size() >= kFewestInRow && !is_trailer) {
        if (leading.empty()) return std::nullopt;
        if (rows++ == 0) width = numbers.values.size();
      } else if (rows > 0) {
        text = line;
        break;
      } else if (!numbers.has_words && !numbers.values.empty()) {
        for (const double value : numbers.values) leading.emplace_back(value, number);
        line = "";
      }
    }
    counted.text.append(line).push_back('\n');
  }
  if (rows == 0) return std::nullopt;

  if (count() == leading.end()) {
    throw table.error_at(
        leading.front().second,
        fmt::format("this line is too short for a body, and no number above the rows equals their "
                    "count, which is {} up to line {}. Correct the count, or delete those lines",
                    rows, number - 1));
  }
  counted.note = fmt::format("line {} counts its {} bodies", count()->second, rows);
  if (!text.empty())
    counted.note += fmt::format(", so everything from line {} on is ignored", number);
  return counted;
}

}  // namespace nbodymark
