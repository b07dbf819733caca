#include "nbodymark/schema/result_edits.hpp"

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

/// Copies a file's text while it is read, with some of its parts replaced.
class Editor {
 public:
  Editor(std::string_view text, const std::string& file_name, ResultKind kind)
      : rows(std::string(without_byte_order_mark(text)), file_name, kind, damage),
        edited_(text.substr(0, text.size() - without_byte_order_mark(text).size())),
        uncopied_(rows.file_text()) {}

  /// What lies between the last replacement and that part of the reader's text.
  [[nodiscard]] std::string_view before(std::string_view part) const {
    return uncopied_.substr(0, part.data() - uncopied_.data());
  }
  void replace(std::string_view part, std::string_view text) {
    edited_.append(before(part)).append(text);
    uncopied_.remove_prefix(before(part).size() + part.size());
  }
  void insert_after(std::string_view part, std::string_view text) {
    replace(part.substr(part.size()), text);
  }
  std::string finish() { return std::move(edited_.append(uncopied_)); }

  Messages damage;  ///< left unsaid, because the reports say it
  ResultReader rows;

 private:
  std::string edited_;
  std::string_view uncopied_;
};

/// The cell as it stands in the row, with any quotes.
std::string_view cell_in(std::string_view row, std::size_t column) {
  std::size_t begin = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < row.size(); ++at) {
    if (row[at] == '"') is_quoted = !is_quoted;
    if (row[at] != ',' || is_quoted) continue;
    if (column-- == 0) return row.substr(begin, at - begin);
    begin = at + 1;
  }
  return row.substr(begin);
}

}  // namespace

std::string with_columns_added(std::string_view text, const std::string& file_name, ResultKind kind,
                               const Cells& names) {
  Editor editor(text, file_name, kind);
  const std::string_view whole = editor.rows.file_text();
  std::string_view unread = whole;
  const std::string_view header = take_line(unread);
  // Files that were joined with cat have the header several times.
  const auto extend_headers_before = [&](std::string_view part) {
    for (std::string_view lines = editor.before(part); !lines.empty();) {
      const std::string_view line = take_line(lines);
      if (line == header) editor.insert_after(line, ',' + join(names, ","));
    }
  };
  const std::string empty_cells(names.size(), ',');
  while (editor.rows.next()) {
    extend_headers_before(editor.rows.row_text());
    editor.insert_after(editor.rows.row_text(), empty_cells);
  }
  extend_headers_before(whole.substr(whole.size()));
  return editor.finish();
}

std::string with_cells_changed(std::string_view text, const std::string& file_name, ResultKind kind,
                               std::string_view column, const NewCell& new_cell) {
  Editor editor(text, file_name, kind);
  const std::optional<std::size_t> at = editor.rows.column(column);
  while (at && editor.rows.next()) {
    if (const auto cell = new_cell(editor.rows))
      editor.replace(cell_in(editor.rows.row_text(), *at), *cell);
  }
  return editor.finish();
}

}  // namespace nbodymark
