#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "nbodymark/table/table_reader.hpp"

namespace nbodymark {

enum class ResultKind { nbody, collective, other };

/// The rows of any file that the reports read. The content tells its kind, and a log is read as the
/// CSV that it imports to.
class ResultFile {
 public:
  /// `operation` is --operation, or empty. A table of no known kind is read if its header holds one
  /// of `other_columns`.
  ResultFile(const std::string& path, const std::string& operation,
             const Cells& other_columns = {});
  ResultFile(const ResultFile&) = delete;
  ResultFile& operator=(const ResultFile&) = delete;

  [[nodiscard]] ResultKind kind() const { return kind_; }
  /// False for a file that was taken for a log, and held no table.
  [[nodiscard]] bool is_known() const { return !from_log_ || text_.find('\n') + 1 < text_.size(); }
  [[nodiscard]] bool has_unfinished_run() const { return has_unfinished_run_; }
  /// In any letter case. Two are derived: interactions_per_joule and joules_per_step.
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;

  /// Moves to the next row. One that a crash cut short is passed over, with a warning.
  bool next();

  [[nodiscard]] std::string_view text(std::size_t column) const {
    return column < table_->width() ? cell_text(table_->row()[column]) : "";
  }
  /// Nothing for an empty cell.
  std::optional<double> number(std::size_t column);
  /// The cell as this product would have written it, whatever a spreadsheet made of it.
  std::string canonical(std::size_t column);

  /// A usage error about this row.
  [[nodiscard]] Error error(std::string_view message) const {
    return table_->error_at(table_->line(), message);
  }

  /// All of it as the collective CSV's rows.
  std::string collective_rows();

 private:
  std::string path_;
  std::string operation_;
  std::string text_;
  ResultKind kind_ = ResultKind::collective;
  bool from_log_ = false;
  bool has_unfinished_run_ = false;
  std::vector<std::size_t>
      energy_inputs_;  ///< energy_joules, steps, seconds and the rate, if it has all
  std::optional<TableReader> table_;
};

/// Whether a cell is one of the values of --where: as a number or size, or as text in any letter
/// case.
bool is_wanted(const std::string& cell, const Cells& values);

void warn_of_no_results(const std::string& path);

/// Whether this product's column of that name holds numbers, and whole ones.
bool is_numeric_column(std::string_view name);
bool is_whole_column(std::string_view name);

}  // namespace nbodymark
