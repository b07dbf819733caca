#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nbodymark {

using Cells = std::vector<std::string>;

/// As a delimiter, any run of spaces and tabs; a cell that begins with # then starts a comment.
inline constexpr char kBlanks = ' ';

/// Removes one RFC 4180 record from `text` into `cells`. Blanks around a cell are dropped, unless
/// they are quoted. Returns false if a quote is never closed.
bool take_record(std::string_view& text, char delimiter, Cells& cells);

/// A decimal number, with a point or a comma, and an E or Fortran D exponent. No nan or inf.
std::optional<double> parse_number(std::string_view cell);

/// Escapes text so that a spreadsheet shows it as text. cell_text() undoes that after splitting.
std::string text_cell(std::string_view text);
inline std::string_view cell_text(std::string_view cell) {
  return cell.starts_with('\'') ? cell.substr(1) : cell;
}

/// The shortest digits that read back as the same number; empty where there is no value.
std::string number_cell(std::optional<double> value);

}  // namespace nbodymark
