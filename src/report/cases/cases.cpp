#include "src/report/cases/cases.hpp"

#include <algorithm>

#include "nbodymark/diagnose/health_metrics.hpp"
#include "nbodymark/results/setups.hpp"
#include "nbodymark/stats/median.hpp"

namespace nbodymark {
namespace {

void require_selected_rows(const Results& results) {
  if (results.size() == 0) throw usage_error("there are no results to report on");
  for (const ColumnFilter& filter : results.where) results.require_column(filter.column);
  if (!results.selected.empty()) return;
  constexpr std::size_t kMostNamed = 12;
  for (const ColumnFilter& filter : results.where) {
    std::set<std::string> others;
    for (const RowIndex row : results.rows) {
      const std::string cell = results[filter.column].cell(row);
      if (!filter.passes(cell) && others.insert(cell).second && others.size() == kMostNamed) break;
    }
    if (others.empty()) continue;
    throw usage_error("no row passes --where; other values of {} are: {}", filter.column,
                      join({others.begin(), others.end()}, ", "));
  }
}

/// The inventory's rows hold text, so they make no cases.
Rows rows_with_metrics(const Results& results, const std::optional<Filter>& where) {
  const DataColumn& items = results["item"];
  Rows rows = where ? RowFilter(results, *where).passing(results.rows) : results.selected;
  std::erase_if(rows, [&](RowIndex row) {
    return items.code(row) != 0 && results.file_of(row).kind == ResultKind::probe;
  });
  return rows;
}

Cells key_names(const Results& results, const std::string& by) {
  Cells names;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, lower_case(name), lower_case) == 0) names.push_back(name);
  };
  for (const ResultKind kind : kOurKinds) {
    if (std::ranges::any_of(results.files, [&](const ResultFile& file) {
          return file.kind == kind && !results.selected_in(file).empty();
        }))
      std::ranges::for_each(key_columns_of(kind), add);
  }
  for (const ResultFile& file : results.files) std::ranges::for_each(file.parameters, add);
  if (!by.empty() && lower_case(by) != "setup") add(results[by].name);
  return names;
}

/// A key as the cases have it, where that differs from the rows' own column.
std::optional<DataColumn> adapted_key(const Results& results, const std::string& name,
                                      const Grouping& grouping) {
  const bool is_by = equal_in_any_case(name, grouping.by);
  const bool is_merged = !is_by && std::ranges::count(grouping.merged, name) > 0;
  const bool is_for_probes = !is_by && is_among(name, "host check");
  if (!is_merged && !is_for_probes && name != "file") return std::nullopt;
  const DataColumn& own = results[name];
  DataColumn key = own.with_same_codes();
  for (const ResultFile& file : results.files) {
    if (is_for_probes && file.kind != ResultKind::probe) continue;
    for (const RowIndex row : results.selected_in(file)) {
      if (name == "file" && !file.has_column(name)) {
        key.set(row, file.side);
      } else {
        key.set_code(row,
                     is_merged && (own.code(row) != 0 || (grouping.pools_setups && name == "label"))
                         ? key.encode("all")
                         : own.code(row));
      }
    }
  }
  return key;
}

}  // namespace

std::vector<std::pair<int, double>> Samples::medians_by_run() const {
  std::vector<std::pair<int, double>> all;
  all.reserve(rows.size());
  for (const RowIndex row : rows) {
    if (const Number value = column->number(row)) all.emplace_back(runs->code(row) - 1, *value);
  }
  std::ranges::sort(all);
  auto kept = all.begin();
  for (auto first = all.begin(), end = first; first != all.end(); first = end) {
    end =
        std::find_if(first, all.end(), [&](const auto& one) { return one.first != first->first; });
    *kept++ = {first->first,
               (first[(end - first - 1) / 2].second + first[(end - first) / 2].second) / 2};
  }
  all.erase(kept, all.end());
  return all;
}

std::vector<double> Samples::run_medians() const {
  std::vector<double> medians;
  for (const auto& [run, value] : medians_by_run()) medians.push_back(value);
  return medians;
}

Cases::Cases(const Results& rows, Grouping how) : results(rows), grouping(std::move(how)) {
  require_selected_rows(results);
  results.require_column(grouping.metric);
  if (lower_case(grouping.by) != "setup") results.require_column(grouping.by);
  std::deque<DataColumn> adapted;
  ColumnList sources;
  for (const std::string& name : key_names(results, grouping.by)) {
    auto key = adapted_key(results, name, grouping);
    sources.push_back(key ? &adapted.emplace_back(std::move(*key)) : &results[name]);
  }
  const Rows measured = rows_with_metrics(results, grouping.where);
  groups_ = Groups(measured, sources);
  const DataColumn setup = setup_column(results, groups_, grouping.pools_setups);
  if (!setup.empty() || lower_case(grouping.by) == "setup") sources.push_back(&setup);
  if (!setup.empty()) groups_ = Groups(measured, sources);

  keys.size = static_cast<RowIndex>(groups_.size());
  for (const DataColumn* source : sources) {
    DataColumn& key = keys.columns.emplace_back(source->with_same_codes());
    for (RowIndex at = 0; at < keys.size; ++at) key.set_code(at, source->code(groups_[at].front()));
  }
  all.reserve(keys.size);
  for (RowIndex at = 0; at < keys.size; ++at) {
    const RowIndex first = groups_[at].front();
    const ResultKind kind = results.file_of(first).kind;
    const bool is_like_last = at > 0 && kind == all.back().kind && kind != ResultKind::probe;
    ResultCase item{
        {is_like_last ? all.back().column : &metric_column(kind, first), &results.run_column(),
         groups_.partition(at, [&](RowIndex row) { return is_usable(results.status(row)); })}};
    item.kind = kind;
    for (const RowIndex row : groups_[at].subspan(item.rows.size()))
      ++(results.status(row) == Status::wrong ? item.wrong_rows : item.failed_rows);
    std::vector<double> values = item.values();
    item.count = static_cast<RowIndex>(values.size());
    if (item.count > 0) item.median = median(std::move(values));
    all.push_back(item);
  }
}

/// Each check's probes have a default of their own.
const DataColumn& Cases::metric_column(ResultKind kind, RowIndex row) const {
  for (const HealthMetric& own : kHealthMetrics) {
    if (grouping.metric.empty() && kind == ResultKind::probe && own.kind == kind &&
        own.check == results["check"].text(row))
      return results[own.column];
  }
  return results[metric(kind)];
}

void Cases::warn(Messages& messages) const {
  std::size_t wrong = 0;
  std::size_t failed = 0;
  std::size_t without_metric = 0;
  std::size_t without_ranks = 0;
  const DataColumn& ranks = keys["ranks"];
  for (const ResultCase& item : all) {
    wrong += item.wrong_rows;
    failed += item.failed_rows;
    without_metric += item.rows.size() - item.count;
    if (item.kind == ResultKind::collective && ranks.code(index(item)) == 0 && item.count > 1 &&
        results.file_of(item.rows.front()).has_column("ranks") && item.medians_by_run().size() > 1)
      ++without_ranks;
  }
  if (wrong > 0) messages.warn("the statistics leave out {} marked wrong", counted(wrong, "row"));
  if (failed > 0)
    messages.warn("{} failed, timed out, ran out of memory or had to be skipped",
                  counted(failed, "row"));
  if (without_metric > 0)
    messages.warn("the metric has no value in {}", counted(without_metric, "row"));
  if (without_ranks > 0) {
    messages.warn(
        "runs whose ranks are unknown, and may differ, are pooled in {}; supply them with --ranks",
        counted(without_ranks, "case"));
  }
  if (!grouping.pools_setups)
    warn_of_pooled_differences(results, groups_, "give them a --label, or use --by run_id",
                               messages);
}

std::string Cases::describe(const ResultCase& item, const Names& left_out) const {
  Cells words;
  for (const DataColumn* key : keys_without(left_out)) {
    if (key->code(index(item)) != 0) words.push_back(key->name + '=' + key->text(index(item)));
  }
  return join(words, " ");
}

double Cases::size(const ResultCase& item) const {
  if (item.kind == ResultKind::nbody) return number(item, "N").value_or(0);
  const Number total = number(item, "total_bytes");
  return total ? *total : number(item, "bytes").value_or(0);
}

std::string Cases::metric(ResultKind kind) const {
  return lower_case(grouping.metric.empty() ? format_of(kind).metric : grouping.metric);
}

ColumnList Cases::keys_without(const Names& names) const {
  ColumnList kept;
  for (const DataColumn& key : keys.columns) {
    if (std::ranges::none_of(names, [&](auto name) { return equal_in_any_case(name, key.name); }))
      kept.push_back(&key);
  }
  return kept;
}

std::vector<CaseList> Cases::grouped_without(ResultKind kind, const Names& names) const {
  Rows indices;
  for (const ResultCase& item : all) {
    if (item.kind == kind && item.count > 0) indices.push_back(index(item));
  }
  std::vector<CaseList> lists;
  for (const RowSpan group : Groups(indices, keys_without(names))) {
    CaseList& list = lists.emplace_back();
    for (const RowIndex at : group) list.push_back(&all[at]);
  }
  return lists;
}

}  // namespace nbodymark
