#include "nbodymark/results/results.hpp"

#include <algorithm>
#include <utility>

#include "nbodymark/results/setups.hpp"
#include "nbodymark/schema/profile_row.hpp"

namespace nbodymark {
namespace {

bool is_listed(const Cells& names, std::string_view name) {
  return std::ranges::any_of(
      names, [&](const std::string& listed) { return equal_in_any_case(listed, name); });
}

/// Our own run_id is a time and eight hexadecimal digits, and that of a log is its file and line.
Run run_from(const std::string& id) {
  constexpr std::string_view kTimeLayout = "00000000T000000Z-";
  const auto fits = [](char wanted, char c) {
    return wanted == '0' ? c >= '0' && c <= '9' : c == wanted;
  };
  Run run{.id = id, .has_id = true, .is_marked_incomplete = id.ends_with(kIncompleteMark)};
  if (id.find(':') != std::string::npos) run.origin = RunOrigin::log;
  if (!std::ranges::equal(kTimeLayout, id.substr(0, kTimeLayout.size()), fits)) return run;
  run.time = fmt::format("{}-{}-{}:{}:{}", id.substr(0, 4), id.substr(4, 2), id.substr(6, 5),
                         id.substr(11, 2), id.substr(13, 3));
  if (id.size() == kTimeLayout.size() + 8 &&
      id.find_first_not_of("0123456789abcdef", kTimeLayout.size()) == std::string::npos)
    run.origin = RunOrigin::own;
  return run;
}

/// One column of a CSV that is held as text. Each distinct cell is checked and converted once.
class TextSource {
 public:
  TextSource(DataColumn& column, std::size_t place, bool is_number, const std::string& assumed)
      : column_(&column), place_(place), is_number_(is_number), last_code_(column.encode(assumed)) {
    codes_[""] = last_code_;
  }

  void read(ResultReader& csv, RowIndex row) {
    if (csv.is_derived(place_)) return column_->set(row, csv.canonical(place_));
    if (const std::string_view cell = csv.text(place_); cell != last_cell_) {
      last_cell_ = cell;
      const auto [entry, is_new] = codes_.try_emplace(last_cell_);
      if (is_new) {
        const bool is_foreign_number =
            is_number_ && csv.number(place_) && csv.kind() == ResultKind::other;
        entry->second = column_->encode(is_foreign_number ? number_cell(csv.number(place_))
                                                          : csv.canonical(place_));
      }
      last_code_ = entry->second;
    }
    column_->set_code(row, last_code_);
  }

 private:
  DataColumn* column_;
  std::size_t place_;
  bool is_number_;
  std::string last_cell_;
  std::uint32_t last_code_;
  std::unordered_map<std::string, std::uint32_t> codes_;
};

}  // namespace

void WantedColumns::add(std::string_view name) {
  const Column* ours = find_column(name);
  if (!name.empty())
    (ours == nullptr || ours->type == CellType::text ? texts : numbers).emplace_back(name);
}

void WantedColumns::add(const Filter& filter) {
  for (const ColumnFilter& one : filter) add(one.column);
}

void WantedColumns::add(const Rules& rules) {
  for (const Rule& rule : rules) {
    numbers.push_back(rule.bound.column);
    add(rule.scope);
  }
}

bool ResultFile::has_column(std::string_view name) const { return is_listed(columns, name); }

Results::Results(const WantedColumns& wanted) : wanted_(wanted) {
  Cells names{"file",    "run_id",   "trial",    "variant",
              "program", "setup_id", "run_rows", "seconds_per_step"};
  for (const ResultKind kind : kOurKinds) {
    std::ranges::move(key_columns_of(kind), std::back_inserter(names));
    names.emplace_back(format_of(kind).metric);
  }
  for (const Cells& more : {wanted.texts, wanted.numbers})
    names.insert(names.end(), more.begin(), more.end());
  for (const std::string& name : names) {
    const Column* ours = find_column(name);
    if (!name.empty() && table_.find(name) == nullptr)
      table_.columns.emplace_back(ours != nullptr ? std::string(ours->name) : name);
  }
  run_id_ = target_of("run_id").column;
  file_ = target_of("file").column;
  check_ = target_of("check").column;
  gpus_ = target_of("gpus").column;
}

Results::Target Results::target_of(std::string_view name) {
  const Column* ours = find_column(name);
  const bool is_our_text =
      ours != nullptr && (ours->type == CellType::text || ours->role <= Role::setting);
  for (DataColumn& column : table_.columns) {
    if (equal_in_any_case(column.name, name))
      return {&column, is_our_text || name == "file" || is_listed(wanted_.texts, name)};
  }
  return {};
}

ResultFile& Results::begin_file(const std::string& path, ResultKind kind) {
  ResultFile& file = files.emplace_back(ResultFile{path, kind, {}, size(), size()});
  runs_in_earlier_files_ = runs.size();
  targets_.clear();
  host_marker_ = table_.find(kind == ResultKind::nbody ? "copy" : "host_a");
  if (kind == ResultKind::other) return file;
  for (const Column& column : format_of(kind).columns) {
    file.columns.emplace_back(column.name);
    targets_.push_back(target_of(column.name));
  }
  return file;
}

void Results::append(ResultReader& csv, const std::map<std::string, std::string>& assumed) {
  std::vector<TextSource> texts;
  std::vector<std::pair<DataColumn*, std::size_t>> numbers;
  const Cells& names = files.back().columns = csv.column_names();
  for (std::size_t place = 0; place < names.size(); ++place) {
    const std::string& name = names[place];
    if (csv.kind() == ResultKind::profile && is_profile_parameter(name)) {
      if (table_.find(name) == nullptr) table_.columns.emplace_back(name);
      if (!is_listed(wanted_.texts, name)) wanted_.texts.push_back(name);
      files.back().parameters.push_back(table_[name].name);
    }
    const auto [column, is_text] = target_of(name);
    const bool is_number = is_listed(wanted_.numbers, name);
    const bool is_ours = csv.kind() != ResultKind::other;
    // The columns of someone else's table mean nothing here, whatever their names.
    if (column == nullptr || !(is_ours || is_number || is_listed(wanted_.texts, name))) continue;
    if (is_text) {
      texts.emplace_back(*column, place, is_number,
                         is_ours && assumed.contains(name) ? assumed.at(name) : "");
    } else {
      numbers.emplace_back(column, place);
    }
  }
  while (csv.next()) {
    const Status status = csv.status();
    for (TextSource& source : texts) source.read(csv, size());
    // A row that is wrong may hold nan.
    for (const auto& [column, place] : numbers)
      column->set(size(), is_usable(status) ? csv.number(place) : parse_number(csv.text(place)));
    end_row(status, csv.line());
  }
}

void Results::append(const std::vector<std::pair<std::string, std::string>>& cells,
                     std::size_t line) {
  for (const auto& [name, cell] : cells) {
    if (table_.find(name) == nullptr) table_.columns.emplace_back(name);
    if (!files.back().has_column(name)) files.back().columns.push_back(name);
    target_of(name).column->set(size(), cell);
  }
  end_row(Status::ok, line);
}

void Results::end_row(Status status, std::size_t line) {
  ResultFile& file = files.back();
  const RowIndex row = table_.size;
  if (row == UINT32_MAX)
    throw usage_error("{} brings the number of rows above the limit of 2^32; give fewer files",
                      file.path);
  if (file_->code(row) == 0) file_->set(row, file.path);
  if (row > file.begin && run_id_->code(row) == run_id_->code(row - 1)) {
    run_->set_code(row, run_->code(row - 1));
  } else if (run_id_->code(row) != 0) {
    run_->set_code(row, static_cast<std::uint32_t>(run_named(run_id_->text(row)) + 1));
  } else {
    run_->set(row, file.path);
    if (run_->code(row) > runs.size()) runs.push_back({file.path});
  }
  // Rows of hosts have a check, though only the probes' file stores it.
  if (host_marker_->code(row) != 0) {
    check_->set(row, file.kind != ResultKind::nbody
                         ? "links"
                         : (gpus_->number(row) > 0.0 ? "gpu" : "compute"));
  }
  if (file.runs.empty()) file.runs.push_back({run_of(row), 1});  // until the loader lists them
  statuses_.set(row, static_cast<std::uint8_t>(status));
  line_offsets_.set(row, line == 0 ? 0 : static_cast<std::uint32_t>(line) - row);
  rows.push_back(row);
  selected.push_back(row);
  file.end = ++table_.size;
}

std::size_t Results::run_named(const std::string& run_id) {
  const std::size_t run = run_->encode(run_id) - 1;
  if (run == runs.size()) runs.push_back(run_from(run_id));
  return run;
}

void Results::separate_imported_runs() {
  const ResultFile& file = files.back();
  if (file.is_log || file.empty() || std::ranges::count(runs, RunOrigin::log, &Run::origin) == 0)
    return;
  const RowSpan own = RowSpan(rows).last(file.end - file.begin);
  ColumnList columns = identifying_columns(file.kind);
  columns.push_back(&table_["trial"]);
  const std::vector<std::uint64_t> hashes = hash_rows(own, columns);
  for (const RowSpan alike : Groups(own, {run_.get()})) {
    const Run first = runs[run_of(alike.front())];
    if (first.origin != RunOrigin::log) continue;
    std::size_t run = run_of(alike.front());
    int count = 0;
    for (const RowIndex row : alike) {
      // A run begins where the first case and trial come again.
      if (hashes[row - file.begin] == hashes[alike.front() - file.begin] &&
          (++count > 1 || run < runs_in_earlier_files_)) {
        run = run_named(fmt::format("{} (import {} in {})", first.id, count, file.path));
        runs[run].is_marked_incomplete = first.is_marked_incomplete;
      }
      run_->set_code(row, static_cast<std::uint32_t>(run + 1));
    }
  }
}

Rules recorded_limits(const RunRecord& record) {
  if (record.limits.empty()) return {};
  return parse_limits(join(record.limits, "\n"), "the limits of run " + record.run_id);
}

void Results::add_record(RunRecord record) {
  Run& run = runs[run_named(record.run_id)];
  run.time = record.time;
  run.setup = setup_of(record);
  if (run.limits.empty()) run.limits = recorded_limits(record);
  run.record = std::move(record);
}

void Results::fill_programs() {
  const auto is_osu = [](const Run& run) {
    return run.record && !run.record->purpose.osu_program.empty();
  };
  if (std::ranges::none_of(runs, is_osu)) return;
  DataColumn& program = *target_of("program").column;
  for (RowIndex row = 0; row < size(); ++row) {
    const Run& run = runs[run_of(row)];
    if (is_osu(run) && program.code(row) == 0)
      program.set(row, run.record.value().purpose.osu_program);
  }
}

const ResultFile& Results::file_of(RowIndex row) const {
  return *std::ranges::upper_bound(files, row, {}, &ResultFile::end);
}

RowSpan Results::selected_in(const ResultFile& file) const {
  return {std::ranges::lower_bound(selected, file.begin),
          std::ranges::lower_bound(selected, file.end)};
}

std::vector<std::size_t> Results::run_numbers() const {
  std::vector<std::size_t> numbers(runs.size());
  std::vector<std::size_t> order;
  for (const RowIndex row : selected) {
    if (std::exchange(numbers[run_of(row)], 1) == 0) order.push_back(run_of(row));
  }
  const auto time = [&](std::size_t run) { return std::string_view(runs[run].time); };
  if (std::ranges::count(order, "", time) == 0)
    std::ranges::sort(order, {}, [&](std::size_t run) { return std::pair(time(run), run); });
  for (std::size_t at = 0; at < order.size(); ++at) numbers[order[at]] = at + 1;
  return numbers;
}

ColumnList Results::identifying_columns(ResultKind kind) const {
  ColumnList columns;
  for (const std::string& name : key_columns_of(kind)) columns.push_back(&table_[name]);
  for (const std::string& name : wanted_.texts) {
    if (find_column(name) == nullptr && lower_case(name) != "file")
      columns.push_back(&table_[name]);
  }
  return columns;
}

void Results::require_column(std::string_view name) const {
  const auto has_it = [&](const ResultFile& file) { return file.has_column(name); };
  const bool is_added =
      lower_case(name) == "file" || (lower_case(name) == "check" && !check_->empty());
  if (!name.empty() && !is_added && std::ranges::none_of(files, has_it))
    throw usage_error("no file has a column named {}; use the names in the CSV's header",
                      quote_for_message(name));
}

Error Results::error_at(RowIndex row, std::string_view message) const {
  const ResultFile& file = file_of(row);
  if (file.is_log) return usage_error("{}: {}", runs[run_of(row)].id, message);
  return usage_error("{}:{}: {}", file.path, line_offsets_[row] + row, message);
}

RowFilter::RowFilter(const Results& results, const Filter& filter) {
  for (const ColumnFilter& one : filter) {
    Test& test = tests_.emplace_back(Test{&results[one.column], &one});
    for (std::uint32_t code = 0; code < test.column->count_of_codes(); ++code)
      test.by_code.push_back(one.passes(test.column->decode(code)));
  }
}

bool RowFilter::passes(RowIndex row) const {
  return std::ranges::all_of(tests_, [row](const Test& test) {
    const std::uint32_t code = test.column->code(row);
    return test.column->identity(row) == code ? test.by_code[code]
                                              : test.filter->passes(test.column->cell(row));
  });
}

Rows RowFilter::passing(RowSpan rows) const {
  Rows kept;
  std::ranges::copy_if(rows, std::back_inserter(kept), [&](RowIndex row) { return passes(row); });
  return kept;
}

}  // namespace nbodymark
