#include "nbodymark/table/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// `text` begins at the opening quote.
bool take_quoted(std::string_view& text, std::string& cell) {
  while (true) {
    const auto close = text.find('"', 1);
    if (close == std::string_view::npos) return false;
    cell += text.substr(1, close - 1);
    text.remove_prefix(close + 1);
    if (!text.starts_with('"')) return true;
    cell += '"';
  }
}

}  // namespace

bool take_record(std::string_view& text, char delimiter, Cells& cells) {
  const auto ends_cell = [delimiter](char c) {
    return is_line_end(c) || (delimiter == kBlanks ? is_blank(c) : c == delimiter);
  };
  const auto at_line_end = [&] { return text.empty() || is_line_end(text.front()); };
  std::size_t count = 0;  // the cells of the row before keep their memory
  while (true) {
    while (!text.empty() && is_blank(text.front()) &&
           (delimiter == kBlanks || text.front() != delimiter)) {
      text.remove_prefix(1);
    }
    if (delimiter == kBlanks && (at_line_end() || text.front() == '#')) break;
    std::string& cell = count < cells.size() ? cells[count] : cells.emplace_back();
    ++count;
    cell.clear();
    if (text.starts_with('"') && !take_quoted(text, cell)) {
      cells.resize(count);
      return false;
    }
    const std::string_view rest(text.begin(), std::ranges::find_if(text, ends_cell));
    const auto is_plain = [](char c) { return c > ' '; };
    if (!rest.empty()) cell += is_plain(rest.front()) && is_plain(rest.back()) ? rest : trim(rest);
    text.remove_prefix(rest.size());
    if (at_line_end()) break;
    text.remove_prefix(1);
  }
  cells.resize(count);
  take_line(text);
  return true;
}

std::optional<double> parse_number(std::string_view cell) {
  double value = 0;
  const auto is_read = [&](const char* begin, const char* end) {
    const auto parsed = std::from_chars(begin, end, value);
    return parsed.ec == std::errc{} && parsed.ptr == end && std::isfinite(value);
  };
  if (is_read(cell.data(), cell.data() + cell.size())) return value;
  std::array<char, 400> plain;  // room for any double written without an exponent
  if (cell.size() >= plain.size()) return std::nullopt;
  char* end = plain.data();
  constexpr std::string_view kTypesetMinus = "\u2212";
  if (cell.starts_with(kTypesetMinus)) {
    cell.remove_prefix(kTypesetMinus.size());
    *end++ = '-';
  } else if (cell.starts_with('+') && !cell.starts_with("+-")) {
    cell.remove_prefix(1);
  }
  for (const char c : cell) {
    if (c == 'd' || c == 'D') {
      *end++ = 'e';
    } else {
      *end++ = c == ',' ? '.' : c;
    }
  }
  return is_read(plain.data(), end) ? std::optional(value) : std::nullopt;
}

std::string text_cell(std::string_view text) {
  // A leading apostrophe is guarded too, so that cell_text can always remove one.
  const std::string_view start = trim(text).substr(0, 1);
  const bool guarded = start.find_first_of("=+-@") == 0 || text.find_first_of("'\t\r") == 0;
  std::string cell = guarded ? "'" : "";
  if (text.find_first_of(",;\t\"\r\n#") == std::string_view::npos && trim(text) == text) {
    return cell.append(text);
  }
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return '"' + cell + '"';
}

std::string number_cell(std::optional<double> value) {
  if (!value) return "";
  return std::isnan(*value) ? "nan" : fmt::format("{}", *value);
}

}  // namespace nbodymark
