#include "nbodymark/report/page_tables.hpp"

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
  for (const ResultKind kind : {ResultKind::nbody, ResultKind::collective}) {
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

}  // namespace

std::string result_page_tables(const Selection& selection, ComparisonOptions sides) {
  const bool is_asked = !sides.by.empty() || sides.base;
  const bool by_default = sides.by.empty();
  sides.complete(selection);
  const Dataset apart(selection, sides.by == "label" ? "" : sides.by, summary_columns({}));
  std::string text = columns_table();
  bool is_compared = false;
  try {
    for (const ReportTable& table : compare(apart, sides).tables)
      text += named("compare " + table.name, format_csv(apart, table));
    is_compared = true;
  } catch (const Error&) {
    if (is_asked) throw;
  }
  // Files that are the sides of a comparison must not be pooled.
  const Dataset dataset = is_compared && by_default ? apart : apart.pooled();
  for (const ReportTable& table : summarise(dataset, {}).tables)
    text += named(table.name, format_csv(dataset, table));
  if (!selection.metric.empty()) return text;
  const Dataset bus = dataset.with_metric("busbw_gbs", kBusBandwidth);
  return text + named("bandwidths", format_csv(bus, summarise(bus, {}).tables.front()));
}

std::string model_page_tables(const Selection& selection, const ModelOptions& options) {
  const Cells names{"rows", "curves", "formulas"};
  const Cells tables = model_tables(selection, options, names);
  std::string text = columns_table();
  for (std::size_t at = 0; at < names.size(); ++at) text += named(names[at], tables[at]);
  return text;
}

}  // namespace nbodymark
