#include "nbodymark/report/page_tables.hpp"

#include <algorithm>
#include <set>

#include "nbodymark/core/text.hpp"
#include "nbodymark/report/summary.hpp"
#include "nbodymark/schema/operations.hpp"
#include "src/report/page/sections.hpp"

namespace nbodymark {
namespace {

std::string columns_table() {
  constexpr std::array kTypes{"text", "whole", "real"};
  std::string csv = "name,type,is_key,key_order,heading,unit,higher_is_better\n";
  for (const ResultKind kind : {ResultKind::probe, ResultKind::nbody, ResultKind::collective}) {
    for (const auto columns : {format_of(kind).columns, format_of(kind).derived}) {
      for (const Column& column : columns) {
        csv += fmt::format(
            "{},{},{},{},{},{},{}\n", column.name, kTypes.at(static_cast<int>(column.type)),
            column.role < Role::setting ? "yes" : "", column.key_order, text_cell(column.heading),
            column.unit, column.higher_is_better ? "yes" : "");
      }
    }
  }
  return named("columns", csv);
}

std::string operations_table() {
  std::string csv = "name,is_windowed,has_block_per_rank\n";
  for (const Operation& operation : operations()) {
    csv += fmt::format("{},{},{}\n", operation.name, operation.is_windowed() ? "yes" : "",
                       operation.has_block_per_rank() ? "yes" : "");
  }
  return named("operations", csv);
}

/// The columns that hold a report's own figures. The page rounds those, and no others.
std::string figures_table(const std::set<std::string>& columns) {
  return named("figures", "name\n" + join({columns.begin(), columns.end()}, "\n"));
}

/// Tonight's file goes on from the history's, but two sides with a history each do not.
bool is_one_history(const Dataset& dataset, const std::string& by) {
  const std::size_t column = dataset.key_index(by);
  std::set<std::string> sides;
  const auto [changes, history] = over_time(dataset);
  for (const ReportTable::Row& row : history.rows)
    sides.insert(column < row.key.size() ? row.key[column] : "");
  return sides.size() < 2;
}

}  // namespace

std::string result_page_tables(Selection selection, ComparisonOptions sides) {
  selection.keep_pipes();
  const std::optional<Health> health = judge_any_hosts(selection);
  const bool is_asked = !sides.by.empty() || sides.base;
  Cells merged = columns_to_merge(health);
  std::ranges::move(sides.pooled_columns(), std::back_inserter(merged));
  sides.complete(selection);
  const Dataset apart(selection, sides.by == "label" ? "" : sides.by, summary_columns({}),
                      sides.base_file(), merged);
  std::string text = columns_table() + operations_table() + (health ? health_tables(*health) : "");
  std::set<std::string> figures;
  const auto add = [&](const std::string& name, const Dataset& rows, const ReportTable& table) {
    text += named(name, format_csv(rows, table));
    for (const ReportTable::Row& row : table.rows) {
      for (std::size_t at = 0; at < row.cells.size(); ++at) {
        const auto* figure = std::get_if<Figure>(&row.cells[at]);
        if (figure != nullptr && *figure) figures.insert(table.columns[at]);
      }
    }
  };
  bool is_compared = false;
  try {
    const Report comparison = compare(apart, sides);
    for (const ReportTable& table : comparison.tables) add("compare " + table.name, apart, table);
    text += lines_table("conclusion", comparison.conclusion) +
            lines_table("by", Cells{apart.key_columns.at(apart.key_index(sides.by))});
    is_compared = true;
  } catch (const Error&) {
    if (is_asked) throw;
  }
  // The sides of a comparison must not be pooled.
  const Dataset pooled = apart.pooled();
  const Dataset& dataset = is_compared ? apart : pooled;
  for (const ReportTable& table : summarise(dataset, {}).tables) {
    if (table.name != "changes" && table.name != "history") add(table.name, dataset, table);
  }
  const Dataset& nights = is_one_history(dataset, sides.by) ? pooled : dataset;
  for (const ReportTable& table : over_time(nights)) add(table.name, nights, table);
  text += figures_table(figures);
  // Pairs of hosts are drawn in the heat map alone.
  const auto has_curve = [&](const ResultCase& item) {
    return item.kind == ResultKind::collective && dataset.text(item, "host_a").empty();
  };
  const auto is_candidate = [&](const ResultCase& item) {
    return dataset.text(item, "options").find("=default") != std::string::npos;
  };
  if (!selection.metric.empty() || std::ranges::none_of(dataset.cases, has_curve)) return text;
  for (const auto& [column, extra] : {std::pair("busbw_gbs", kBusBandwidth),
                                      {"overlap_percent", kOverlap},
                                      {"p50_us", kMedianCall}}) {
    // The median call is what --tune and --guidelines go by.
    if (extra == kMedianCall && std::ranges::none_of(dataset.cases, is_candidate)) continue;
    const Dataset other = dataset.with_metric(column, extra);
    text += named(column, format_csv(other, summarise(other, {}).tables.front()));
  }
  return text;
}

std::string model_page_tables(const Selection& selection, const ModelOptions& options) {
  const Cells names{"rows", "curves", "formulas", "points", "labels"};
  const Cells tables = model_tables(selection, options, names);
  std::string text =
      columns_table() + figures_table({"actual", "predict", "low", "high", "points", "outliers",
                                       "error_percent", "constant_error_percent", "formula_value"});
  for (std::size_t at = 0; at < names.size(); ++at) text += named(names[at], tables[at]);
  return text;
}

}  // namespace nbodymark
