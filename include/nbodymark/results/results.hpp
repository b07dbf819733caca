#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/results/rules.hpp"
#include "nbodymark/schema/result_reader.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "nbodymark/table/data_table.hpp"

// All the rows that a command has read. Reports, the diagnosis and --resume all work from these.
namespace nbodymark {

/// The columns to load. The keys, `trial`, `variant`, `program`, `file` and the default metrics are
/// always loaded. Skipping the others makes large files quick to read.
struct WantedColumns {
  /// Our own columns are loaded with their types, and other columns as text.
  void add(std::string_view name);
  void add(const Filter& filter);
  void add(const Rules& rules);

  Cells texts;
  Cells numbers;
};

enum class RunOrigin { own, log, other };

/// How a run was set up, by names for people: "MPI library", "binding", each variable.
using Setup = std::map<std::string, std::string>;

/// Ends the run_id of rows that were imported from an incomplete run.
inline constexpr std::string_view kIncompleteMark = " (cut short)";

Rules recorded_limits(const RunRecord& record);

struct Run {
  std::string id;  ///< the file's path, for rows that have none
  bool has_id = false;
  RunOrigin origin = RunOrigin::other;
  bool is_marked_incomplete = false;
  std::string time;  ///< UTC, as in a run record; empty where unknown
  std::optional<RunRecord> record;
  Setup setup;   ///< empty without a record
  Rules limits;  ///< those of its record
};

/// What one file holds of one run.
struct RunInFile {
  std::size_t run;  ///< into Results::runs
  std::size_t rows = 0;
  std::string label;
  std::optional<std::string> incompleteness;  ///< why it cannot count as complete
  /// Gates ignore its incompleteness, because --resume has completed it, it belongs to the base of
  /// a comparison, or its CSV was replaced by a new one.
  bool is_excused = false;
  bool is_latest = false;  ///< it has no rows, and neither has any later run
};

struct ResultFile {
  [[nodiscard]] bool has_column(std::string_view name) const;
  [[nodiscard]] bool empty() const { return begin == end; }
  /// The 11 n-body columns that end at `mpi_ranks`. There the ranks and threads describe the job.
  [[nodiscard]] bool has_short_layout() const {
    return kind == ResultKind::nbody && !columns.empty() && !has_column("gpus") &&
           !has_column("precision");
  }

  std::string path;
  ResultKind kind = ResultKind::collective;
  Cells columns;  ///< including those that were not loaded
  RowIndex begin = 0;
  RowIndex end = 0;
  std::string side;  ///< what stands for it in a comparison: its path, or its folder
  bool is_log = false;
  bool has_nothing_new = false;  ///< an earlier side of a comparison has all its rows
  bool is_incomplete = false;    ///< by its own text, as in the log of a crash
  /// The runs with rows, in the order of their last rows, and then those that died before writing
  /// any.
  std::vector<RunInFile> runs;
  Cells
      mummi_metrics;  ///< of a MuMMI page. Its other columns are properties, or MuMMI's predictions
  Cells mummi_properties;
  Cells parameters;  ///< the columns that a profile got from --param
};

class Results {
 public:
  explicit Results(const WantedColumns& wanted = {});
  Results(Results&&) = default;  // NOLINT(performance-noexcept-move-constructor): a deque allocates
  Results& operator=(Results&&) = default;

  /// The rows that are appended next belong to this file.
  ResultFile& begin_file(const std::string& path, ResultKind kind);
  /// `assumed` gives a value for the empty cells of some columns.
  void append(ResultReader& csv, const std::map<std::string, std::string>& assumed);
  /// A row of names and cells. Columns that were not wanted are added.
  void append(const std::vector<std::pair<std::string, std::string>>& cells, std::size_t line);
  /// An NbodyRow, CollectiveRow or ProbeRow.
  template <class Row>
  void append(const Row& row) {
    auto target = targets_.begin();
    row.for_each([&](const auto& value) { store(*target++, value); });
    end_row(row.status, 0);
  }
  /// The place of that run in `runs`. It is added if it is new.
  std::size_t run_named(const std::string& run_id);
  /// A log's run is named by its file and line, so logs of one name that were imported on different
  /// nights share a run_id. This makes a run of each in the last file.
  void separate_imported_runs();
  void add_record(RunRecord record);
  /// Fills `program` from the run records, for rows that were written before that column existed.
  void fill_programs();

  /// A column that was not loaded reads as empty cells.
  const DataColumn& operator[](std::string_view name) const { return table_[name]; }
  [[nodiscard]] RowIndex size() const { return table_.size; }
  [[nodiscard]] Status status(RowIndex row) const { return static_cast<Status>(statuses_[row]); }
  /// A row's code in this column is its run's index in `runs`, plus 1.
  [[nodiscard]] const DataColumn& run_column() const { return *run_; }
  [[nodiscard]] std::size_t run_of(RowIndex row) const { return run_->code(row) - 1; }
  [[nodiscard]] const ResultFile& file_of(RowIndex row) const;
  [[nodiscard]] RowSpan selected_in(const ResultFile& file) const;
  /// For each run with selected rows, its number in time, from 1; for the others, 0. If one of them
  /// has no time, they count in the order of their first rows.
  [[nodiscard]] std::vector<std::size_t> run_numbers() const;
  /// The keys of that kind, and the user's columns that are held as text.
  [[nodiscard]] ColumnList identifying_columns(ResultKind kind) const;

  /// Throws a usage error unless the name is empty, or some file has that column.
  void require_column(std::string_view name) const;
  /// A usage error that begins with the row's file and line.
  [[nodiscard]] Error error_at(RowIndex row, std::string_view message) const;

  std::deque<ResultFile> files;
  std::deque<Run> runs;
  Rows rows;      ///< without duplicates
  Filter where;   ///< the user's --where
  Rows selected;  ///< those of `rows` that pass it

 private:
  struct Target {
    DataColumn* column = nullptr;  ///< null if it is not loaded
    bool is_text = false;
  };

  Target target_of(std::string_view name);
  template <class Value>
  void store(Target target, const Value& value) {
    if (target.column == nullptr) return;
    if (target.is_text) return target.column->set(size(), text_of(value));
    if constexpr (std::is_constructible_v<Number, Value>) target.column->set(size(), Number(value));
  }
  void end_row(Status status, std::size_t line);

  WantedColumns wanted_;
  std::size_t runs_in_earlier_files_ = 0;
  DataTable table_;
  std::unique_ptr<DataColumn> run_ = std::make_unique<DataColumn>();
  CompactVector<std::uint8_t> statuses_;
  CompactVector<std::uint32_t> line_offsets_;  ///< a row's line, less its own number
  std::vector<Target> targets_;                ///< by the columns of the last file's kind
  // The columns that end_row() reads or sets.
  DataColumn* run_id_;
  DataColumn* file_;
  DataColumn* check_;
  const DataColumn* gpus_;
  const DataColumn* host_marker_ = nullptr;
};

/// Tests rows against a filter. A text is tested once, however many rows hold it.
class RowFilter {
 public:
  /// Both arguments must outlive the RowFilter.
  RowFilter(const Results& results, const Filter& filter);

  [[nodiscard]] bool passes(RowIndex row) const;
  [[nodiscard]] Rows passing(RowSpan rows) const;

 private:
  struct Test {
    const DataColumn* column;
    const ColumnFilter* filter;
    std::vector<bool> by_code;
  };

  std::vector<Test> tests_;
};

}  // namespace nbodymark
