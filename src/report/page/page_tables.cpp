#include "nbodymark/report/page_tables.hpp"

#include <set>

#include "nbodymark/core/text.hpp"
#include "nbodymark/report/summary.hpp"

namespace nbodymark {
namespace {

std::string named(std::string_view name, const std::string& csv) {
  return std::string(name) + '\0' + csv + '\0';
}

std::string columns_table() {
  constexpr std::array kTypes{"text", "whole", "real"};
  std::string csv = "name,type,is_key,key_order,heading,unit\n";
  for (const ResultKind kind : {ResultKind::probe, ResultKind::nbody, ResultKind::collective}) {
    for (const auto columns : {format_of(kind).columns, format_of(kind).derived}) {
      for (const Column& column : columns) {
        csv += fmt::format("{},{},{},{},{},{}\n", column.name,
                           kTypes.at(static_cast<int>(column.type)),
                           column.role < Role::setting ? "yes" : "", column.key_order,
                           text_cell(column.heading), column.unit);
      }
    }
  }
  return named("columns", csv);
}

/// The columns that hold a report's own figures. The page rounds those, and no others.
std::string figures_table(const std::set<std::string>& columns) {
  return named("figures", "name\n" + join({columns.begin(), columns.end()}, "\n"));
}

/// The verdict as the terminal shows it, each figure's distribution, and the pairs' times.
std::string health_tables(const Health& health) {
  std::string members = "panel,check,figure,title,unit,host,peer,part,value,usual,verdict\n";
  std::string heat = "title,metric,host_a,host_b,median,hosts_in_block\n";
  for (const Distribution& spread : health.distributions) {
    for (const Finding& member : spread.members) {
      members += fmt::format(
          "{},{},{},{},{},{},{},{},{},{},{}\n", &spread - health.distributions.data(), member.check,
          member.figure, text_cell(spread.title), member.unit, text_cell(member.host),
          text_cell(member.peer), text_cell(member.part), number_cell(member.value),
          number_cell(member.usual), name_of(member.verdict));
    }
    for (const HeatCell& cell : spread.heat) {
      heat +=
          fmt::format("{},t_avg_us,{},{},{},{}\n", text_cell(spread.title), text_cell(cell.host_a),
                      text_cell(cell.host_b), cell.time_us, cell.hosts_in_block);
    }
  }
  std::string lines = "line\n";
  const std::string verdict = health_text(health);
  for (const std::string_view line : split(verdict, '\n'))
    lines += (line.empty() ? "\"\"" : text_cell(line)) + '\n';
  return named("verdict", lines) + named("distributions", members) + named("heat", heat);
}

}  // namespace

std::string result_page_tables(Selection selection, ComparisonOptions sides) {
  selection.keep_pipes();
  const std::optional<Health> health = judge_any_hosts(selection);
  const bool is_asked = !sides.by.empty() || sides.base;
  const bool by_default = sides.by.empty();
  sides.complete(selection);
  const Dataset apart(selection, sides.by == "label" ? "" : sides.by, summary_columns({}),
                      sides.base_file(), columns_to_merge(health));
  std::string text = columns_table() + (health ? health_tables(*health) : "");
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
    for (const ReportTable& table : compare(apart, sides).tables)
      add("compare " + table.name, apart, table);
    is_compared = true;
  } catch (const Error&) {
    if (is_asked) throw;
  }
  // Files that are the sides of a comparison must not be pooled.
  const Dataset dataset = is_compared && by_default ? apart : apart.pooled();
  for (const ReportTable& table : summarise(dataset, {}).tables) add(table.name, dataset, table);
  text += figures_table(figures);
  if (!selection.metric.empty()) return text;
  for (const auto& [column, extra] :
       {std::pair("busbw_gbs", kBusBandwidth), {"overlap_percent", kOverlap}}) {
    const Dataset other = dataset.with_metric(column, extra);
    text += named(column, format_csv(other, summarise(other, {}).tables.front()));
  }
  return text;
}

std::string model_page_tables(const Selection& selection, const ModelOptions& options) {
  const Cells names{"rows", "curves", "formulas"};
  const Cells tables = model_tables(selection, options, names);
  std::string text =
      columns_table() + figures_table({"actual", "predict", "low", "high", "points", "outliers",
                                       "error_percent", "constant_error_percent"});
  for (std::size_t at = 0; at < names.size(); ++at) text += named(names[at], tables[at]);
  return text;
}

}  // namespace nbodymark
