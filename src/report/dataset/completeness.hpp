#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "nbodymark/schema/result_reader.hpp"
#include "nbodymark/schema/run_record.hpp"

// Whether a CSV holds all the rows of a run.
namespace nbodymark {

/// What a CSV holds of one run, whatever --where says.
struct RowCount {
  /// `run_rows` is the row's cell of that name, or 0 if that is empty.
  void add(std::uint64_t run_rows);

  std::uint64_t all = 0;
  std::uint64_t with_run_rows = 0;
  std::uint64_t most_run_rows = 0;
};

class Completeness {
 public:
  /// `file` must outlive it.
  Completeness(const ResultReader& file, std::string path);

  /// Of the reader's current row, for RowCount::add.
  [[nodiscard]] std::uint64_t run_rows() const;

  /// Why the run cannot count as complete, or nothing if it can. `plan` is null without a record.
  [[nodiscard]] std::optional<std::string> doubt(const std::string& run_id, const RowCount& rows,
                                                 const LaunchPlan* plan) const;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  const ResultReader& file_;
  std::string path_;
  std::optional<std::size_t> column_;
};

}  // namespace nbodymark
