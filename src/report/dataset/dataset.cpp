#include "nbodymark/report/dataset.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

using OptionalColumn = std::optional<std::size_t>;

/// Sorts one file after another into a dataset's cases.
class Loader {
 public:
  Loader(Dataset& dataset, const Selection& selection,
         const std::vector<std::string>& extra_columns)
      : dataset_(dataset), selection_(selection), extra_columns_(extra_columns) {}

  void load(const std::string& path) {
    ResultFile opened(path, selection_);
    ResultReader& file = *opened.rows;
    const auto find = [&](const std::string& name) {
      const OptionalColumn column = file.column(name);
      if (column) dataset_.columns_met.insert(lower_case(name));
      return column;
    };
    const auto find_all = [&](const Cells& names) {
      std::vector<OptionalColumn> columns;
      for (const std::string& name : names) columns.push_back(find(name));
      return columns;
    };
    Cells telling = dataset_.key_columns;
    for (const auto& [name, values] : selection_.where) telling.push_back(name);
    const std::vector<OptionalColumn> telling_columns = find_all(telling);
    const std::vector<OptionalColumn> extras = find_all(extra_columns_);
    const OptionalColumn metric = find(dataset_.metric(file.kind()));
    const OptionalColumn run_id = find("run_id");

    // Rows are told apart by their raw cells, so that each case is parsed and filtered once.
    std::unordered_map<std::string, OptionalColumn> case_of_cells;
    std::string cells;
    std::size_t rows = 0;
    for (; file.next(); ++rows) {
      cells.clear();
      for (const OptionalColumn column : telling_columns) {
        if (column) cells.append(file.text(*column)).push_back('\0');
      }
      const auto [entry, is_new] = case_of_cells.try_emplace(cells);
      if (is_new) entry->second = case_for(file, path, telling_columns);
      if (!entry->second) continue;
      ResultCase& item = dataset_.cases[*entry->second];
      if (const RowState state = file.state(); state != RowState::usable) {
        ++(state == RowState::wrong ? item.wrong_rows : item.failed_rows);
        continue;
      }
      cells = run_id ? file.text(*run_id) : path;
      const int launch = launches_.try_emplace(cells, launches_.size()).first->second;
      const auto add = [&](OptionalColumn column, Samples& samples) {
        const auto value = column ? file.number(*column) : std::nullopt;
        if (value) samples.values.push_back(*value);
        if (value) samples.launches.push_back(launch);
        return value.has_value();
      };
      for (std::size_t at = 0; at < extras.size(); ++at) add(extras[at], item.extras[at]);
      rows_without_metric += add(metric, item) ? 0 : 1;
    }
    if (rows == 0 || opened.has_unfinished_run) dataset_.unfinished_files.push_back(path);
    if (rows > 0) return;
    warn_of_no_results(path);
    dataset_.empty_files.push_back(path);
  }

  std::map<std::string, std::set<std::string>> values_passed_over;
  std::size_t rows_without_metric = 0;

 private:
  OptionalColumn case_for(ResultReader& file, const std::string& path,
                          const std::vector<OptionalColumn>& columns) {
    std::size_t at = 0;
    const auto next_cell = [&](const std::string& name) {
      const OptionalColumn column = columns[at++];
      return column ? file.canonical(*column) : (name == "file" ? path : "");
    };
    Cells key;
    for (const std::string& name : dataset_.key_columns) key.push_back(next_cell(name));
    for (const auto& [name, values] : selection_.where) {
      const std::string cell = next_cell(name);
      if (is_wanted(cell, values)) continue;
      if (values_passed_over[name].size() < 12) values_passed_over[name].insert(cell);
      return std::nullopt;
    }
    const auto [entry, is_new] =
        case_of_key_.try_emplace(join(key, std::string(1, '\0')), dataset_.cases.size());
    if (is_new)
      dataset_.cases.push_back(
          {{}, file.kind(), std::move(key), std::vector<Samples>(extra_columns_.size())});
    return entry->second;
  }

  Dataset& dataset_;
  const Selection& selection_;
  const std::vector<std::string>& extra_columns_;
  std::unordered_map<std::string, std::size_t> case_of_key_;
  std::unordered_map<std::string, int> launches_;
};

void report_left_out(const Dataset& dataset, std::size_t rows_without_metric) {
  std::size_t wrong = 0;
  std::size_t failed = 0;
  for (const ResultCase& item : dataset.cases) {
    wrong += item.wrong_rows;
    failed += item.failed_rows;
  }
  if (wrong > 0)
    print_warning(fmt::format("{} row(s) are marked wrong, and enter no figure", wrong));
  if (failed > 0)
    print_warning(fmt::format("{} row(s) timed out, ran out of memory or were skipped", failed));
  if (rows_without_metric > 0)
    print_warning(fmt::format("{} row(s) have no value of the metric", rows_without_metric));
}

}  // namespace

void Samples::add(const Samples& more) {
  values.insert(values.end(), more.values.begin(), more.values.end());
  launches.insert(launches.end(), more.launches.begin(), more.launches.end());
}

std::vector<double> Samples::launch_medians() const {
  std::map<int, std::vector<double>> by_launch;
  for (std::size_t at = 0; at < values.size(); ++at) by_launch[launches[at]].push_back(values[at]);
  std::vector<double> medians;
  medians.reserve(by_launch.size());
  for (const auto& [launch, trials] : by_launch) medians.push_back(median(trials));
  return medians;
}

Dataset::Dataset(const Selection& selection, const std::string& also_by,
                 const std::vector<std::string>& extra_columns)
    : asked_metric(lower_case(selection.metric)), also_by_column(also_by) {
  for (const Cells& columns : {key_columns_of(ResultKind::nbody),
                               key_columns_of(ResultKind::collective), Cells{also_by}}) {
    for (const std::string& column : columns) {
      if (!column.empty() && key_index(column) == key_columns.size()) key_columns.push_back(column);
    }
  }
  Loader loader(*this, selection, extra_columns);
  for (const std::string& path : selection.files) loader.load(path);

  if (empty_files.size() == selection.files.size())
    throw usage_error("there are no results to report on");
  require_column(asked_metric);
  require_column(also_by);
  for (const auto& [column, values] : selection.where) require_column(column);
  if (cases.empty()) {
    const auto& [column, values] = *loader.values_passed_over.begin();
    throw usage_error("no row passes --where; other values of {} are: {}", column,
                      join({values.begin(), values.end()}, ", "));
  }
  report_left_out(*this, loader.rows_without_metric);
}

Dataset Dataset::pooled() const {
  Dataset merged = *this;
  merged.also_by_column.clear();
  const Column* own = find_column(also_by_column);
  if (also_by_column.empty() || (own != nullptr && own->role < Role::setting)) return merged;
  merged.key_columns.pop_back();
  merged.cases.clear();
  std::map<Cells, std::size_t> case_of_key;
  for (ResultCase item : cases) {
    item.key.pop_back();
    const auto [entry, is_new] = case_of_key.try_emplace(item.key, merged.cases.size());
    if (is_new) {
      merged.cases.push_back(std::move(item));
      continue;
    }
    ResultCase& whole = merged.cases[entry->second];
    whole.add(item);
    for (std::size_t at = 0; at < item.extras.size(); ++at) whole.extras[at].add(item.extras[at]);
    whole.wrong_rows += item.wrong_rows;
    whole.failed_rows += item.failed_rows;
  }
  return merged;
}

Dataset Dataset::with_metric(const std::string& column, std::size_t extra) const {
  Dataset other = *this;
  other.asked_metric = column;
  for (ResultCase& item : other.cases) static_cast<Samples&>(item) = item.extras.at(extra);
  return other;
}

void Dataset::require_column(const std::string& column) const {
  if (column.empty() || columns_met.contains(lower_case(column))) return;
  throw usage_error("no file has a column named {}", quote_for_message(column));
}

std::size_t Dataset::key_index(std::string_view column) const {
  const auto exact = std::ranges::find(key_columns, column);
  return (exact != key_columns.end()
              ? exact
              : std::ranges::find(key_columns, lower_case(column), lower_case)) -
         key_columns.begin();
}

double Dataset::size(const ResultCase& item) const {
  if (item.kind == ResultKind::nbody) return number(item, "N").value_or(0);
  return number(item, "total_bytes").value_or(number(item, "bytes").value_or(0));
}

std::string Dataset::metric(ResultKind kind) const {
  return asked_metric.empty() ? std::string(format_of(kind).metric) : asked_metric;
}

std::vector<std::vector<const ResultCase*>> Dataset::grouped_without(
    ResultKind kind, const std::vector<std::string_view>& columns) const {
  std::vector<std::vector<const ResultCase*>> groups;
  std::unordered_map<std::string, std::size_t> group_of_key;
  for (const ResultCase& item : cases) {
    if (item.kind != kind || item.values.empty()) continue;
    Cells key = item.key;
    for (const std::string_view column : columns) key.at(key_index(column)).clear();
    const auto [entry, is_new] =
        group_of_key.try_emplace(join(key, std::string(1, '\0')), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&item);
  }
  return groups;
}

}  // namespace nbodymark
