#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/schema/columns.hpp"
#include "nbodymark/table/table_reader.hpp"

namespace nbodymark {

/// What a row is good for. One that failed timed out, ran out of memory, was skipped, or is
/// of a host that fell silent.
enum class RowState { usable, wrong, failed };

/// By its header. A table that is not ours counts if it has one of `other_columns`.
std::optional<ResultKind> kind_of_csv(std::string_view text, const Cells& other_columns);

/// The rows of a result CSV of any release, also as a spreadsheet saves it or a crash leaves it.
class ResultReader {
 public:
  ResultReader(std::string text, const std::string& name, ResultKind kind,
               const Cells& other_columns = {}, bool is_quiet = false);
  ResultReader(const ResultReader&) = delete;
  ResultReader& operator=(const ResultReader&) = delete;

  [[nodiscard]] ResultKind kind() const { return kind_; }
  /// In any letter case. Derived columns count.
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
  /// For the cells of that column that are empty.
  void assume(std::string_view name, const std::string& value);

  /// Moves to the next row. One that a crash cut short is passed over, with a warning.
  bool next();

  [[nodiscard]] std::string_view text(std::size_t column) const {
    return column < table_.width() ? cell_text(table_.row()[column]) : "";
  }
  /// Nothing for an empty cell.
  std::optional<double> number(std::size_t column);
  /// The cell as this product would have written it, whatever a spreadsheet made of it.
  std::string canonical(std::size_t column);
  [[nodiscard]] RowState state() const;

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
    std::string assumed;
  };

  std::string text_;
  ResultKind kind_;
  bool is_quiet_;  ///< about damage, which another reading of the file reports
  TableReader table_;
  std::vector<Field> fields_;  ///< the file's, and then the derived ones
  std::optional<std::size_t> status_;
};

}  // namespace nbodymark
