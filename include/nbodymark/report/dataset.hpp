#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "nbodymark/report/result_file.hpp"

namespace nbodymark {

/// One column's values in the rows of a case that neither failed nor are wrong.
struct Samples {
  std::vector<double> values;
  std::vector<int> launches;  ///< by value, numbered in the order met
  bool is_in_scope = false;   ///< some row is in that of the column, with or without a value

  void add(const Samples& more);
  [[nodiscard]] std::map<int, double> medians_by_launch() const;
  [[nodiscard]] std::vector<double> launch_medians() const;
};

/// Rows that differ only in being repeats. Its own samples are the metric's.
struct ResultCase : Samples {
  ResultKind kind;
  Cells key;                    ///< by Dataset::key_columns; empty where a file lacks the column
  std::vector<Samples> extras;  ///< by the extra columns that were asked for
  std::size_t wrong_rows = 0;
  std::size_t failed_rows = 0;  ///< timed out, out of memory or skipped
  Cells variants;               ///< the values of the column `variant`, sorted
};

/// How a launch was set up, by names for people: "MPI library", "binding", each variable.
using Setup = std::map<std::string, std::string>;

struct LaunchFacts {
  std::string run_id;
  std::string time;  ///< UTC, as in a run record; empty where unknown
  Setup setup;       ///< empty without a run record
};

/// A file without rows, a log of a run that crashed, or a launch with fewer rows than it planned.
struct UnfinishedRun {
  /// What all its rows have, or would have had, in that column; nothing where that is not known.
  [[nodiscard]] std::optional<std::string> cell(std::string_view column) const;

  std::string file;
  std::optional<std::string> run_id;
  std::optional<std::string> label;
  std::string side;  ///< the file, or the folder that it is pooled in
};

/// A column to hold beside the metric, in the rows that pass `scope`.
struct ExtraColumn {
  std::string name;
  Filter scope;
};

/// The figure that a report shows of that check's probes, unless asked.
std::string probe_metric(std::string_view check);

inline constexpr std::array kOurKinds{ResultKind::nbody, ResultKind::collective, ResultKind::probe};

struct Dataset {
  /// Reads the files. `also_by` is a further key column, or "file", or empty. Says on stderr how
  /// many rows are left out, and throws a usage error if none is left. Rows that are given twice
  /// count once: in `base_file`, where files are compared, and else where they are first met.
  /// Rows that differ only in the key columns `merged` make one case, with "all" there.
  Dataset(const Selection& selection, const std::string& also_by,
          const std::vector<ExtraColumn>& extra_columns, const std::string& base_file = "",
          const Cells& merged = {});

  /// The same rows with the values of `also_by` pooled.
  [[nodiscard]] Dataset pooled() const;
  /// The same rows with that extra column as the metric.
  [[nodiscard]] Dataset with_metric(const std::string& column, std::size_t extra) const;

  /// Throws a usage error unless the name is empty, or some file has that column.
  void require_column(const std::string& column) const;

  [[nodiscard]] std::size_t key_index(std::string_view column) const;
  [[nodiscard]] const std::string& text(const ResultCase& item, std::string_view column) const {
    return item.key[key_index(column)];
  }
  [[nodiscard]] std::optional<double> number(const ResultCase& item,
                                             std::string_view column) const {
    return parse_number(text(item, column));
  }
  /// N, or a message's total bytes.
  [[nodiscard]] double size(const ResultCase& item) const;
  [[nodiscard]] std::string metric(ResultKind kind) const;
  [[nodiscard]] std::string metric(const ResultCase& item) const;

  /// The cases of that kind that have values, grouped by their keys less those columns, in the
  /// order met.
  [[nodiscard]] std::vector<std::vector<const ResultCase*>> grouped_without(
      ResultKind kind, const std::vector<std::string_view>& columns) const;

  Cells key_columns;
  std::vector<ResultCase> cases;      ///< in the order met
  std::vector<LaunchFacts> launches;  ///< by the numbers in Samples
  Cells extra_names;                  ///< of each case's extras
  std::string asked_metric;
  std::string also_by_column;
  std::set<std::string> columns_met{"file"};   ///< of those asked for
  Cells empty_files;                           ///< or the folders that they are pooled in
  std::vector<UnfinishedRun> unfinished_runs;  ///< with any, no acceptance mark may pass
};

}  // namespace nbodymark
