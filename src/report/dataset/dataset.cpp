#include "nbodymark/report/dataset.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/report/dataset/loader.hpp"
#include "src/report/dataset/setups.hpp"
#include "src/report/health/gauges.hpp"

namespace nbodymark {
namespace {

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

void warn_of_unknown_ranks(const Dataset& dataset) {
  const auto pooled = std::ranges::count_if(dataset.cases, [&](const ResultCase& item) {
    return item.kind == ResultKind::collective && dataset.text(item, "ranks").empty() &&
           std::ranges::adjacent_find(item.launches, std::not_equal_to()) != item.launches.end();
  });
  if (pooled == 0 || !dataset.columns_met.contains("ranks")) return;
  print_warning(fmt::format(
      "{} case(s) pool runs whose ranks are unknown, and may differ; supply them with --ranks",
      pooled));
}

void warn_of_unlike_launches(const Dataset& dataset) {
  PooledLaunches pooled;
  for (const ResultCase& item : dataset.cases) {
    pooled.pools.emplace(item.launches.begin(), item.launches.end());
    if (item.variants.size() > 1)
      pooled.variants.insert(item.variants.begin(), item.variants.end());
  }
  pooled.warn_if_unlike(dataset.launches, "give them a --label, or use --by run_id");
}

}  // namespace

std::optional<std::string> UnfinishedRun::cell(std::string_view column) const {
  const std::string name = lower_case(column);
  if (name == "file") return side;
  if (name == "run_id") return run_id;
  return name == "label" ? label : std::nullopt;
}

void Samples::add(const Samples& more) {
  values.insert(values.end(), more.values.begin(), more.values.end());
  launches.insert(launches.end(), more.launches.begin(), more.launches.end());
  is_in_scope |= more.is_in_scope;
}

std::map<int, double> Samples::medians_by_launch() const {
  std::map<int, std::vector<double>> by_launch;
  for (std::size_t at = 0; at < values.size(); ++at) by_launch[launches[at]].push_back(values[at]);
  std::map<int, double> medians;
  for (const auto& [launch, trials] : by_launch) medians[launch] = median(trials);
  return medians;
}

std::vector<double> Samples::launch_medians() const {
  std::vector<double> medians;
  for (const auto& [launch, value] : medians_by_launch()) medians.push_back(value);
  return medians;
}

Dataset::Dataset(const Selection& selection, const std::string& also_by,
                 const std::vector<ExtraColumn>& extra_columns, const std::string& base_file,
                 const Cells& merged)
    : asked_metric(lower_case(selection.metric)), also_by_column(also_by) {
  for (const Cells& columns :
       {key_columns_of(ResultKind::nbody), key_columns_of(ResultKind::collective),
        key_columns_of(ResultKind::probe), Cells{also_by}}) {
    for (const std::string& column : columns) {
      if (!column.empty() && key_index(column) == key_columns.size()) key_columns.push_back(column);
    }
  }
  for (const ExtraColumn& column : extra_columns) extra_names.push_back(column.name);
  Loader loader(*this, selection, extra_columns, base_file, merged);
  for (const bool is_base : {true, false}) {
    for (const std::string& path : selection.files) {
      if ((selection.side_of(path) == base_file) == is_base) loader.load(path);
    }
  }
  for (UnfinishedRun& run : unfinished_runs) run.side = selection.side_of(run.file);

  if (empty_files.size() == selection.files.size())
    throw usage_error("there are no results to report on");
  for (std::string& file : empty_files) file = selection.side_of(file);
  require_column(asked_metric);
  require_column(also_by);
  for (const ColumnFilter& filter : selection.where) require_column(filter.column);
  if (cases.empty()) {
    const auto& [column, values] = *loader.values_passed_over.begin();
    throw usage_error("no row passes --where; other values of {} are: {}", column,
                      join({values.begin(), values.end()}, ", "));
  }
  report_left_out(*this, loader.rows_without_metric);
  warn_of_unknown_ranks(*this);
  warn_of_unlike_launches(*this);
}

Dataset Dataset::pooled() const {
  Dataset merged = *this;
  merged.also_by_column.clear();
  const Column* own = find_column(also_by_column);
  if (also_by_column.empty() || (own != nullptr && own->role < Role::setting)) return merged;
  // `host` stays, as a key of probes.
  const std::size_t by = key_index(also_by_column);
  const bool is_probe_key =
      std::ranges::count(key_columns_of(ResultKind::probe), key_columns[by]) > 0;
  if (!is_probe_key) merged.key_columns.pop_back();
  merged.cases.clear();
  std::map<Cells, std::size_t> case_of_key;
  for (ResultCase item : cases) {
    if (item.kind != ResultKind::probe) item.key[by].clear();
    item.key.resize(merged.key_columns.size());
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

std::string Dataset::metric(const ResultCase& item) const {
  return item.kind == ResultKind::probe && asked_metric.empty() ? probe_metric(text(item, "check"))
                                                                : metric(item.kind);
}

std::string probe_metric(std::string_view check) {
  for (const Gauge& gauge : kGauges) {
    if (gauge.kind == ResultKind::probe && gauge.check == check) return std::string(gauge.column);
  }
  return std::string(format_of(ResultKind::probe).metric);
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
