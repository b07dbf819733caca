#include "src/report/dataset/loader.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "nbodymark/core/hash.hpp"
#include "nbodymark/core/text.hpp"
#include "src/report/dataset/cut_launches.hpp"
#include "src/report/dataset/setups.hpp"

namespace nbodymark {

using OptionalColumn = std::optional<std::size_t>;

struct Loader::Key {
  Cells cells;  ///< until its case takes them
  std::string label;
  std::string variant;
  std::uint64_t hash = 0;  ///< the same in every file
  bool passes_where = true;
  std::vector<bool> is_in_scope;  ///< by extra column
  std::optional<std::size_t> case_index;
};

/// A file's rows, held until it is known which of them are repeats.
struct Loader::Rows {
  struct Row {
    std::size_t key;
    RowState state;
    std::size_t first_value;
    std::uint64_t run_rows;
  };

  ResultKind kind;
  FileMarks marks;
  std::vector<Key> keys;
  std::vector<Row> rows;
  std::vector<double> values;  ///< of a usable row: the metric, then the extras; NaN where empty
};

OptionalColumn Loader::find_column_in(const ResultReader& file, const std::string& name) {
  const OptionalColumn column = file.column(name);
  if (column) dataset_.columns_met.insert(lower_case(name));
  return column;
}

bool Loader::is_merged(const std::string& name) const {
  return std::ranges::count(merged_, name) > 0 && name != lower_case(dataset_.also_by_column);
}

Loader::Key Loader::read_key(ResultReader& file, const std::string& path,
                             const std::vector<OptionalColumn>& columns) {
  std::size_t at = 0;
  const auto next_cell = [&](const std::string& name) {
    const OptionalColumn column = columns[at++];
    return column ? file.canonical(*column) : (name == "file" ? path : "");
  };
  Key key;
  for (const std::string& name : dataset_.key_columns) {
    std::string& cell = key.cells.emplace_back(next_cell(name));
    if (!cell.empty() && is_merged(name)) cell = "all";
    if (name == "file" && cell == path) cell = selection_.side_of(path);
    if (name != "file") key.hash = mix(key.hash, std::hash<std::string>()(cell));
  }
  key.label = key.cells[dataset_.key_index("label")];
  key.variant = next_cell("variant");
  for (const ColumnFilter& filter : selection_.where) {
    const std::string cell = next_cell(filter.column);
    if (filter.passes(cell)) continue;
    if (values_passed_over[filter.column].size() < 12)
      values_passed_over[filter.column].insert(cell);
    key.passes_where = false;
    return key;
  }
  for (const ExtraColumn& extra : extra_columns_) {
    bool passes = true;
    for (const ColumnFilter& filter : extra.scope)
      passes &= filter.passes(next_cell(filter.column));
    key.is_in_scope.push_back(passes);
  }
  return key;
}

Loader::Rows Loader::read_rows(ResultReader& file, const std::string& path) {
  std::vector<OptionalColumn> telling;
  std::vector<bool> merges;
  for (const std::string& name : dataset_.key_columns) {
    // An n-body row's `host` is no key, though a probe's is.
    const bool is_key = name != "host" || file.kind() == ResultKind::probe ||
                        name == lower_case(dataset_.also_by_column);
    telling.push_back(is_key ? find_column_in(file, name) : std::nullopt);
    merges.push_back(is_merged(name));
  }
  telling.push_back(file.column("variant"));
  for (const ColumnFilter& filter : selection_.where)
    telling.push_back(find_column_in(file, filter.column));
  std::vector figures{find_column_in(file, dataset_.metric(file.kind()))};
  for (const ExtraColumn& extra : extra_columns_) {
    figures.push_back(find_column_in(file, extra.name));
    for (const ColumnFilter& filter : extra.scope)
      telling.push_back(find_column_in(file, filter.column));
  }
  const OptionalColumn run_id = find_column_in(file, "run_id");
  const OptionalColumn trial = file.column("trial");
  OptionalColumn usual_figure = file.column(format_of(file.kind()).metric);
  if (!usual_figure) usual_figure = file.column("seconds_per_step");
  const auto text_of = [&](OptionalColumn column) { return column ? file.text(*column) : ""; };
  // A spreadsheet keeps fewer digits than a double has.
  const auto bits_of = [&](OptionalColumn column) {
    return std::bit_cast<std::uint32_t>(
        static_cast<float>(parse_number(text_of(column)).value_or(0)));
  };

  const Completeness completeness(file, path);
  Rows read{file.kind(), {.numbers_its_trials = trial.has_value()}};
  // Rows are told apart by their raw cells, so that each case is parsed and filtered once.
  std::unordered_map<std::string, std::size_t> key_of_cells;
  std::unordered_map<std::string, std::size_t> launch_of_id;
  std::string cells;
  while (file.next()) {
    cells.clear();
    std::uint64_t place = bits_of(trial);
    for (std::size_t at = 0; at < telling.size(); ++at) {
      std::string_view cell = text_of(telling[at]);
      if (at < merges.size() && merges[at]) {
        place = mix(place, std::hash<std::string_view>()(cell));
        cell = cell.empty() ? "" : "all";
      }
      if (telling[at]) cells.append(cell).push_back('\0');
    }
    const auto [known, is_new_key] = key_of_cells.try_emplace(cells, read.keys.size());
    if (is_new_key) read.keys.push_back(read_key(file, path, telling));
    const Key& key = read.keys[known->second];
    cells = run_id ? file.text(*run_id) : "";
    const auto [launch, is_new_launch] = launch_of_id.try_emplace(cells, launch_of_id.size());
    if (is_new_launch) read.marks.run_ids.push_back(cells);

    const RowState state = key.passes_where ? file.state() : RowState::failed;
    place = mix(key.hash, place);
    const std::uint64_t outcome = mix(bits_of(usual_figure), static_cast<std::uint64_t>(state));
    read.marks.rows.push_back({launch->second, place, mix(place, outcome)});
    read.rows.push_back({known->second, state, read.values.size(), completeness.run_rows()});
    if (state != RowState::usable) continue;
    // Each probe has its own figure, and a presence row none.
    if (file.kind() == ResultKind::probe && dataset_.asked_metric.empty())
      figures[0] = file.column(probe_metric(key.cells[dataset_.key_index("check")]));
    for (const OptionalColumn column : figures)
      read.values.push_back(column ? file.number(*column).value_or(NAN) : NAN);
  }
  return read;
}

/// Only those that must be left out.
std::vector<Repeat> Loader::find_repeats(const FileMarks& marks, const std::string& path) {
  const bool files_are_apart = lower_case(dataset_.also_by_column) == "file";
  if (files_are_apart && base_file_.empty()) repeats_ = {};
  std::vector<Repeat> repeats = repeats_.add_file(marks);
  const bool begins_side = sides_.insert(selection_.side_of(path)).second;
  if (files_are_apart && begins_side && !repeats.empty() &&
      std::ranges::count(repeats, Repeat::none) == 0) {
    print_warning(path + " has no row that an earlier file lacks, so it shows nothing new");
    std::ranges::replace(repeats, Repeat::of_earlier_file, Repeat::none);
  }
  if (const auto twice = std::ranges::count(repeats, Repeat::of_this_file); twice > 0)
    print_warning(fmt::format("{} has {} row(s) twice, which count once", path, twice));
  if (const auto shared = std::ranges::count(repeats, Repeat::of_earlier_file); shared > 0)
    print_warning(fmt::format("{} row(s) of {} are in an earlier file too, and count only there",
                              shared, path));
  return repeats;
}

void Loader::add_row(Rows& rows, std::size_t at, const std::string& path) {
  const Rows::Row& row = rows.rows[at];
  Key& key = rows.keys[row.key];
  if (!key.passes_where) return;
  if (!key.case_index) {
    const auto [entry, is_new] =
        case_of_key_.try_emplace(join(key.cells, std::string(1, '\0')), dataset_.cases.size());
    if (is_new) {
      dataset_.cases.push_back(
          {{}, rows.kind, std::move(key.cells), std::vector<Samples>(extra_columns_.size())});
    }
    key.cells = Cells();
    key.case_index = entry->second;
    Cells& variants = dataset_.cases[entry->second].variants;
    if (!key.variant.empty() && !std::ranges::binary_search(variants, key.variant))
      variants.insert(std::ranges::lower_bound(variants, key.variant), key.variant);
  }
  ResultCase& item = dataset_.cases[*key.case_index];
  for (std::size_t extra = 0; extra < item.extras.size(); ++extra)
    item.extras[extra].is_in_scope |= key.is_in_scope[extra];
  if (row.state != RowState::usable) {
    ++(row.state == RowState::wrong ? item.wrong_rows : item.failed_rows);
    return;
  }
  const std::string& run_id = rows.marks.run_ids[rows.marks.rows[at].launch];
  const auto [entry, is_new] =
      launches_.try_emplace(run_id.empty() ? path : run_id, launches_.size());
  if (is_new) dataset_.launches.push_back({entry->first, time_in_run_id(run_id)});
  const int launch = entry->second;
  for (std::size_t figure = 0; figure <= item.extras.size(); ++figure) {
    const double value = rows.values[row.first_value + figure];
    if (std::isnan(value) || (figure > 0 && !key.is_in_scope[figure - 1])) continue;
    Samples& samples = figure == 0 ? item : item.extras[figure - 1];
    samples.values.push_back(value);
    samples.launches.push_back(launch);
  }
  rows_without_metric += std::isnan(rows.values[row.first_value]) ? 1 : 0;
}

void Loader::load(const std::string& path) {
  ResultFile file(path, selection_);
  Rows rows = read_rows(file.rows.value(), path);
  const std::vector<Repeat> repeats = find_repeats(rows.marks, path);
  std::map<std::string, LaunchRows> launches;
  for (std::size_t at = 0; at < repeats.size(); ++at) {
    if (repeats[at] == Repeat::of_this_file) continue;
    if (repeats[at] == Repeat::none) add_row(rows, at, path);
    LaunchRows& launch = launches[rows.marks.run_ids[rows.marks.rows[at].launch]];
    launch.is_in_base = !base_file_.empty() && repeats[at] == Repeat::of_earlier_file;
    if (launch.count.all == 0) launch.label = rows.keys[rows.rows[at].key].label;
    launch.count.add(rows.rows[at].run_rows);
  }

  if (std::ranges::any_of(rows.marks.run_ids,
                          [](const std::string& id) { return id.ends_with(kCutShortMark); })) {
    print_warning(path + " was imported from a run that was cut short");
    file.has_unfinished_run = true;
  }
  if (repeats.empty() || file.has_unfinished_run) dataset_.unfinished_runs.push_back({path});
  if (repeats.empty()) {
    warn_of_no_results(path);
    dataset_.empty_files.push_back(path);
  } else if (file.rows->column("run_id")) {
    const std::vector<LaunchPlan> plans = read_launch_plans(find_run_records(path));
    for (const LaunchPlan& plan : plans) {
      if (const auto known = launches_.find(plan.run_id); known != launches_.end())
        dataset_.launches[known->second] = {plan.run_id, plan.time, setup_of(plan)};
    }
    std::ranges::move(find_cut_launches({*file.rows, path}, plans, launches, selection_),
                      std::back_inserter(dataset_.unfinished_runs));
  }
}

}  // namespace nbodymark
