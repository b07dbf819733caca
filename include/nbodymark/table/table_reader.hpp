#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/table/cells.hpp"

namespace nbodymark {

/// Reads a table of mostly numbers as people save it: finds its delimiter and header, and passes
/// over a title, # comments, blank rows and repeats of the header.
class TableReader {
 public:
  using HeaderTest = std::function<bool(const Cells&)>;

  struct Line {
    std::size_t number;
    std::string_view text;
  };

  /// `text` must outlive the reader. The header is the first line that passes `is_header`. Without
  /// one, the rows begin at the first line of numbers.
  TableReader(std::string_view text, std::string file_name, HeaderTest is_header);

  /// Empty if there is none.
  [[nodiscard]] const Cells& header() const { return header_; }
  [[nodiscard]] std::size_t header_line() const { return header_line_; }
  /// Titles and comments above the first row.
  [[nodiscard]] const std::vector<Line>& preamble() const { return preamble_; }
  /// Cells in a row: as many as in the header or, without one, in the first row.
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] char delimiter() const { return delimiter_; }

  /// Moves to the next row; false at the end. A row of the wrong width is an error, but a short one
  /// goes to `on_short_row` if that is given.
  bool next(const std::function<void(std::size_t line)>& on_short_row = nullptr);
  /// Continues with the next block of the file, once the last one is used up.
  void resume(std::string_view text) { rest_ = text; }
  [[nodiscard]] std::size_t next_line() const { return next_line_; }
  /// A cell of this row, without its quotes or the blanks around it.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    if (!is_plain_) return unquoted_[column];
    const std::string_view text(from_row_.data() + ends_[column] + 1,
                                from_row_.data() + ends_[column + 1]);
    return text.empty() || (text.front() > ' ' && text.back() > ' ') ? text : trim(text);
  }
  [[nodiscard]] Cells row() const;
  [[nodiscard]] std::size_t line() const { return row_line_; }
  /// The part of the text that holds this row, without its line end.
  [[nodiscard]] std::string_view row_text() const;

  /// A cell of this row, or an error that names it. One file must keep to one decimal mark.
  double number(std::size_t column);

  /// A usage error that begins with the file's name and that line.
  [[nodiscard]] Error error_at(std::size_t line, std::string_view message) const;

 private:
  void find_start();
  void choose_delimiter(std::string_view header_line);
  void split_plain(std::string_view line);
  bool take_quoted(bool may_be_torn);
  bool take_row(bool may_be_torn);

  std::string_view rest_;
  std::string file_name_;
  HeaderTest is_header_;
  Cells header_;
  std::size_t header_line_ = 0;
  std::vector<Line> preamble_;
  char delimiter_ = kBlanks;
  std::size_t width_ = 0;
  std::size_t cells_ = 0;  ///< in this row
  /// A row without quotes is not copied. Its cells lie between `ends_`, which begins with -1.
  bool is_plain_ = false;
  std::vector<int> ends_;
  Cells unquoted_;
  std::string_view from_row_;  ///< the text from this row on
  std::size_t row_line_ = 0;
  std::size_t next_line_ = 1;
  std::size_t first_point_line_ = 0;
  std::size_t first_comma_line_ = 0;
};

/// One line's cells, by whichever delimiter gives the most.
Cells split_names(std::string_view line);

}  // namespace nbodymark
