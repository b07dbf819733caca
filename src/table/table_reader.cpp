#include "nbodymark/table/table_reader.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>
#include <utility>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

constexpr std::array kDelimiters{';', ',', '\t', '|', kBlanks};
constexpr std::size_t kLongestLineBytes = std::size_t{1} << 20;
constexpr std::size_t kPieceBytes = 64;
constexpr std::size_t kMostPreambleLines = 10000;
// A title may hold numbers, so the search for a header goes a little past the first such line.
constexpr std::size_t kNumberLinesAboveHeader = 20;

Cells split_line(std::string_view line, char delimiter) {
  Cells cells;
  take_record(line, delimiter, cells);
  return cells;
}

std::size_t count_numbers(const Cells& cells) {
  return std::ranges::count_if(cells,
                               [](const auto& cell) { return parse_number(cell).has_value(); });
}

std::size_t count_filled(const Cells& cells) {
  return cells.size() - std::ranges::count(cells, "");
}

/// The length without the empty cells that a trailing delimiter leaves.
std::size_t used_width(const Cells& cells) {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

/// "x (km)" is one name, even between blanks.
Cells with_units_joined(const Cells& words) {
  Cells names;
  bool in_unit = false;
  for (const std::string& word : words) {
    in_unit = in_unit || (!names.empty() && word.find_first_of("([") == 0);
    (in_unit ? names.back().append(" ") : names.emplace_back()) += word;
    in_unit = in_unit && word.find_first_of(")]") == std::string::npos;
  }
  return names;
}

/// A row whose first cell is a spreadsheet's error must not pass for one.
bool is_comment(std::string_view line) {
  line = trim(line);
  return line.starts_with('#') && !is_among(line.substr(0, line.find_first_of(",;|\t")),
                                            "#DIV/0! #N/A #NAME? #NULL! #NUM! #REF! #VALUE!");
}

bool is_empty_row(std::string_view line) {
  return line.find_first_not_of(" \t,;|\"") == std::string_view::npos;
}

char delimiter_giving_most_numbers(std::string_view line) {
  return *std::ranges::max_element(
      kDelimiters, {}, [&](char delimiter) { return count_numbers(split_line(line, delimiter)); });
}

/// Generous, because a damaged first row must give an error rather than pass for a title.
bool holds_data(std::string_view line) {
  if (is_comment(line)) return false;
  const Cells cells = split_line(line, delimiter_giving_most_numbers(line));
  // No title is a number followed only by such things as nan, stars and run-together numbers.
  const bool wordless = count_numbers(cells) > 0 &&
                        lower_case(line).find_first_of("bcghjklmopqrsuvwxz") == std::string::npos &&
                        cells.size() > 2;
  return wordless || count_numbers(cells) >= 4 || 2 * count_numbers(cells) > count_filled(cells);
}

/// A bit for each place at which `piece` has that character. It is written so that compilers turn
/// it into a few SIMD instructions.
std::uint64_t places_of(char wanted, std::string_view piece) {
  static_assert(std::endian::native == std::endian::little);
  std::array<char, kPieceBytes> bytes{};
  std::ranges::copy(piece, bytes.begin());
  for (char& byte : bytes) byte = byte == wanted ? 1 : 0;
  std::uint64_t places = 0;
  // The product gathers the lowest bits of eight bytes in its highest byte.
  for (const std::uint64_t word : std::bit_cast<std::array<std::uint64_t, 8>>(bytes))
    places = places >> 8 | (word * 0x0102040810204080 & std::uint64_t{0xFF} << 56);
  return places;
}

}  // namespace

Cells split_names(std::string_view line) {
  Cells best;
  for (const char delimiter : kDelimiters) {
    Cells cells = split_line(line, delimiter);
    cells.resize(used_width(cells));
    if (delimiter == kBlanks) cells = with_units_joined(cells);
    if (cells.size() > best.size() && (delimiter != kBlanks || best.size() < 4)) best = cells;
  }
  return best;
}

TableReader::TableReader(std::string_view text, std::string file_name, HeaderTest is_header)
    : rest_(text), file_name_(std::move(file_name)), is_header_(std::move(is_header)) {
  if (const auto zero = text.find('\0'); zero != std::string_view::npos) {
    throw error_at(1 + std::ranges::count(text.substr(0, zero), '\n'),
                   "this line has zero bytes (NULs), which a crash or a failed copy can leave; "
                   "restore the file, or delete the line");
  }
  find_start();
}

void TableReader::find_start() {
  std::vector<Line> number_lines;
  std::string_view header_line;
  std::string_view unread = rest_;
  for (std::size_t number = 1; !unread.empty() && number_lines.size() < kNumberLinesAboveHeader;
       ++number) {
    const Line line{number, take_line(unread)};
    if (line.text.size() > kLongestLineBytes) throw error_at(number, "the line is over 1 MiB long");
    if (is_empty_row(line.text)) continue;
    if (!is_comment(line.text) && is_header_(split_names(line.text))) {
      header_line = line.text;
      header_ = split_names(line.text);
      header_line_ = number;
      rest_ = unread;
      next_line_ = number + 1;
      break;
    }
    if (holds_data(line.text)) number_lines.push_back(line);
    if (number_lines.empty()) preamble_.push_back(line);
    if (number > kMostPreambleLines && number_lines.empty()) {
      throw error_at(
          number,
          "no header or row of numbers was found up to this line; check that the file is a table");
    }
  }
  if (header_.empty()) {
    rest_ =
        number_lines.empty() ? "" : rest_.substr(number_lines.front().text.data() - rest_.data());
    next_line_ = number_lines.empty() ? 1 : number_lines.front().number;
  }
  choose_delimiter(header_line);
  for (const Line& line : header_.empty() ? std::vector<Line>{} : number_lines) {
    if (count_filled(split_line(line.text, delimiter_)) >= width_) {
      throw error_at(line.number, "this row comes before the header; move the header up");
    }
  }
}

void TableReader::choose_delimiter(std::string_view header_line) {
  std::string_view first_row;
  std::size_t number = next_line_;
  for (std::string_view unread = rest_; !unread.empty() && first_row.empty(); ++number) {
    const std::string_view line = take_line(unread);
    if (is_comment(line) && preamble_.size() < kMostPreambleLines)
      preamble_.push_back({number, line});
    if (!is_comment(line) && !is_empty_row(line)) first_row = line.substr(0, kLongestLineBytes);
  }
  // A mark that fits both lines wins, since a text cell may hold any numbers. Otherwise the first
  // row decides, or where that leaves a tie, the header.
  delimiter_ = *std::ranges::max_element(kDelimiters, {}, [&](char delimiter) {
    const Cells row = split_line(first_row, delimiter);
    const bool fits_header = used_width(split_line(header_line, delimiter)) == header_.size();
    const bool fits_both = fits_header && delimiter != kBlanks && header_.size() > 1 &&
                           used_width(row) <= header_.size() && row.size() >= header_.size();
    return std::tuple(fits_both, count_numbers(row), fits_header);
  });
  // Tabs are strict delimiters, with empty cells between them, only where the header agrees.
  const Cells tabbed_header = split_line(header_line, '\t');
  if (delimiter_ == '\t' && (header_.empty() || used_width(tabbed_header) != header_.size() ||
                             count_filled(tabbed_header) + 1 < header_.size())) {
    delimiter_ = kBlanks;
  }
  if (delimiter_ == kBlanks && !header_.empty()) {
    std::erase(header_, "");
  }
  width_ = header_.empty() ? used_width(split_line(first_row, delimiter_)) : header_.size();
}

void TableReader::split_plain(std::string_view line) {
  if (ends_.size() < line.size() + 2) ends_.resize(line.size() + 2, -1);
  int* end = &ends_[1];
  for (std::size_t begin = 0; begin < line.size(); begin += kPieceBytes) {
    for (auto found = places_of(delimiter_, line.substr(begin, kPieceBytes)); found != 0;
         found &= found - 1)
      *end++ = static_cast<int>(begin) + std::countr_zero(found);
  }
  *end = static_cast<int>(line.size());
  cells_ = end - ends_.data();
}

/// Returns false for a row that was torn inside its quotes.
bool TableReader::take_quoted(bool may_be_torn) {
  const std::string_view after_line = std::exchange(rest_, from_row_);
  const bool closed = take_record(rest_, delimiter_, unquoted_);
  cells_ = unquoted_.size();
  if (!closed && !may_be_torn) throw error_at(row_line_, "a quote is never closed");
  if (closed && rest_.size() >= after_line.size()) return true;
  // A quoted cell spans lines. If its row was torn, it has swallowed the whole row after it.
  std::string_view later = after_line;
  if (may_be_torn &&
      (!closed || cells_ != width_ || split_line(take_line(later), delimiter_).size() >= width_)) {
    rest_ = after_line;
    cells_ = 0;
    return false;
  }
  for (const std::string& text : unquoted_) next_line_ += std::ranges::count(text, '\n');
  return true;
}

bool TableReader::take_row(bool may_be_torn) {
  from_row_ = rest_ = without_byte_order_mark(rest_);  // each of several joined files may have one
  row_line_ = next_line_++;
  const std::string_view line = take_line(rest_);
  if (line.size() > kLongestLineBytes) throw error_at(row_line_, "the line is over 1 MiB long");
  if (is_comment(line) || is_empty_row(line)) return false;
  is_plain_ = delimiter_ != kBlanks && line.find('"') == std::string_view::npos;
  if (is_plain_) {
    split_plain(line);
  } else if (!take_quoted(may_be_torn)) {
    return true;
  }
  std::size_t like_header = 0;
  while (like_header < std::min(cells_, header_.size()) &&
         cell(like_header) == header_[like_header])
    ++like_header;
  return cells_ > 0 && (header_.empty() || like_header < header_.size());
}

bool TableReader::next(const std::function<void(std::size_t line)>& on_short_row) {
  while (!rest_.empty()) {
    if (!take_row(on_short_row != nullptr)) continue;
    if (cells_ < width_ && on_short_row) {
      on_short_row(row_line_);
      continue;
    }
    if (cells_ < width_ || (cells_ > width_ && used_width(row()) > width_)) {
      throw error_at(
          row_line_,
          fmt::format("this row has {}, but {} has {}", counted(used_width(row()), "cell"),
                      header_.empty() ? "the first row" : "the header", width_));
    }
    return true;
  }
  return false;
}

Cells TableReader::row() const {
  Cells cells;
  for (std::size_t column = 0; column < cells_; ++column) cells.emplace_back(cell(column));
  return cells;
}

std::string_view TableReader::row_text() const {
  const std::string_view text = from_row_.substr(0, from_row_.size() - rest_.size());
  return text.substr(0, text.find_last_not_of("\r\n") + 1);
}

double TableReader::number(std::size_t column) {
  std::string_view cell = this->cell(column);
  if (column + 1 == width_) cell = trim(cell.substr(0, cell.find(" #")));
  const auto fail = [&](std::string_view cause) {
    const std::string name = header_.empty() ? "" : fmt::format(" ({})", header_[column]);
    return error_at(row_line_, fmt::format("column {}{}: {} {}", column + 1, name,
                                           quote_for_message(cell), cause));
  };
  const auto value = parse_number(cell);
  if (!value) throw fail("is not a finite number");

  const bool has_comma = cell.find(',') != std::string_view::npos;
  if (has_comma && delimiter_ == ',') {
    throw fail("has a comma that may group thousands; write numbers plainly, with a decimal point");
  }
  if (has_comma && first_comma_line_ == 0) first_comma_line_ = row_line_;
  if (cell.find('.') != std::string_view::npos && first_point_line_ == 0) {
    first_point_line_ = row_line_;
  }
  if (first_comma_line_ != 0 && first_point_line_ != 0) {
    throw fail(
        fmt::format("is ambiguous: numbers have a point on line {} and a comma on line {}; "
                    "use one decimal mark and no thousands separator",
                    first_point_line_, first_comma_line_));
  }
  return *value;
}

Error TableReader::error_at(std::size_t line, std::string_view message) const {
  return usage_error("{}:{}: {}", file_name_, line, message);
}

}  // namespace nbodymark
