#include "src/results/import/line_prefixes.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/results/import/log_line.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kMostShapes = 64;

/// Counters and clocks change from line to line, and padding with them.
char shape_of(char c) { return c >= '0' && c <= '9' ? '0' : (c == '\t' ? ' ' : c); }

/// Takes one character from `text`, or a whole run of digits or blanks.
char take_shape(std::string_view& text) {
  const char shape = shape_of(text.front());
  text.remove_prefix(1);
  while ((shape == '0' || shape == ' ') && !text.empty() && shape_of(text.front()) == shape)
    text.remove_prefix(1);
  return shape;
}

std::size_t heading_in(std::string_view line) {
  constexpr std::array kHeadings{
      "# OSU ",          "# Size ",         "# Datatype:",     "# Avg ",       "# nThread ",
      "# Using devices", "# Out of bounds", "# Benchmarking ", "# #processes", "#-----"};
  if (line.find('#') == std::string_view::npos) return std::string_view::npos;
  std::size_t first = std::string_view::npos;
  for (const char* heading : kHeadings) first = std::min(first, line.find(heading));
  return first;
}

bool is_letter(unsigned char c) { return std::isalpha(c) != 0; }

}  // namespace

LinePrefixes::LinePrefixes(std::string_view log) {
  std::map<std::string, int> times_seen;
  LogLine line;
  while (!log.empty() && shapes_.size() < kMostShapes) {
    const std::string_view raw = take_line(log);
    if (heading_in(raw) == std::string_view::npos) continue;
    line.read(raw, {}, {});
    const std::size_t heading = heading_in(line.text);
    if (heading == std::string::npos || line.is_comment() || line.begins_with_number()) continue;
    std::string shape;
    for (std::string_view prefix = trim(std::string_view(line.text).substr(0, heading));
         !prefix.empty();)
      shape += take_shape(prefix);
    // Once may be a message that ran into the heading.
    if (std::ranges::any_of(shape, is_letter) && ++times_seen[shape] == 2) shapes_.push_back(shape);
  }
  std::ranges::sort(shapes_, std::greater(), &std::string::size);
}

bool LinePrefixes::remove_from(std::string& line) const {
  for (const std::string& shape : shapes_) {
    std::string_view rest =
        std::string_view(line).substr(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!std::ranges::all_of(shape, [&](char c) { return !rest.empty() && take_shape(rest) == c; }))
      continue;
    line.erase(0, line.size() - rest.size());
    return true;
  }
  return false;
}

}  // namespace nbodymark
