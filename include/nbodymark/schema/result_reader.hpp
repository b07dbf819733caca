#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/core/messages.hpp"
#include "nbodymark/schema/columns.hpp"
#include "nbodymark/table/table_reader.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {

/// Detects the kind from the header. A foreign table is accepted if it has one of `other_columns`.
std::optional<ResultKind> kind_of_csv(std::string_view text, const Cells& other_columns);

/// Reads a result CSV of any release, even after a spreadsheet has saved it or a crash has torn it.
class ResultReader {
 public:
  /// With `rest`, `text` is only the first block of that file.
  ResultReader(std::string text, const std::string& name, ResultKind kind, Messages& messages,
               const Cells& other_columns = {}, TextFile* rest = nullptr);
  ResultReader(const ResultReader&) = delete;
  ResultReader& operator=(const ResultReader&) = delete;

  [[nodiscard]] ResultKind kind() const { return kind_; }
  /// In any letter case. Derived columns count.
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
  /// In lower case, with the derived ones last.
  [[nodiscard]] Cells column_names() const;

  /// Moves to the next row. A row that a crash truncated is skipped with a warning.
  bool next();

  [[nodiscard]] std::string_view text(std::size_t column) const {
    return column < table_.width() ? cell_text(table_.cell(column)) : "";
  }
  /// Nothing for an empty cell.
  std::optional<double> number(std::size_t column);
  /// The cell as this product would have written it, whatever a spreadsheet made of it.
  std::string canonical(std::size_t column);
  [[nodiscard]] Status status() const;
  [[nodiscard]] std::size_t line() const { return table_.line(); }
  [[nodiscard]] bool is_derived(std::size_t column) const { return column >= table_.width(); }

  /// The file's text, less the zero bytes of a crash, and the part of it that holds this row.
  [[nodiscard]] std::string_view file_text() const { return text_; }
  [[nodiscard]] std::string_view row_text() const { return table_.row_text(); }

  /// A usage error about this row.
  [[nodiscard]] Error error(std::string_view message) const {
    return table_.error_at(table_.line(), message);
  }

 private:
  struct Field {
    std::string name;                 ///< in lower case
    const Column* column = nullptr;   ///< null if it is not ours
    std::vector<std::size_t> inputs;  ///< of a derived one
  };

  std::string text_;
  std::string name_;
  TextFile* rest_;
  ResultKind kind_;
  Messages& messages_;
  TableReader table_;
  std::vector<Field> fields_;  ///< the file's, and then the derived ones
  std::optional<std::size_t> status_;
};

}  // namespace nbodymark
