#include "src/report/cases/case_table.hpp"

#include <algorithm>
#include <numeric>

#include "nbodymark/schema/operations.hpp"

namespace nbodymark {
namespace {

std::vector<Heading> with_keys(const Cases& cases, const std::vector<Heading>& own) {
  std::vector<Heading> all;
  for (const DataColumn& key : cases.keys.columns) {
    const Column* ours = find_column(key.name);
    all.push_back({key.name, std::string(ours != nullptr ? ours->unit : ""),
                   key.name == "total_bytes" && all.back().name == "bytes"
                       ? Display::unless_like_previous
                       : Display::caption,
                   true, ours != nullptr && ours->type != CellType::text});
  }
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

}  // namespace

Heading metric_heading() { return {"metric", "", Display::caption}; }

std::string unit_of(std::string_view metric, std::string_view operation) {
  const Column* column = find_column(metric);
  if (column == nullptr || column->role != Role::measurement) return "";
  const Operation* known = find_operation(operation);
  if (column->unit == "µs" && known != nullptr && known->is_windowed()) return "µs a message";
  return std::string(column->unit.empty() ? column->heading : column->unit);
}

CaseTable::CaseTable(const Cases& cases, std::string name, std::string title,
                     const std::vector<Heading>& headings, Showing showing)
    : cases_(cases),
      section_(std::move(name), std::move(title), with_keys(cases, headings), showing) {
  std::ranges::transform(cases.keys.columns, section_.table.columns.begin(),
                         &DataColumn::with_same_codes);
}

void CaseTable::add(const ResultCase& item, const Names& spanned,
                    const std::vector<TableCell>& cells) {
  auto column = section_.table.columns.begin();
  for (const DataColumn& key : cases_.keys.columns) {
    if (std::ranges::count(spanned, key.name) == 0)
      column->set_code(size(), key.code(cases_.index(item)));
    ++column;
  }
  section_.parts.set(size(), static_cast<std::uint8_t>(item.kind));
  section_.add_row(cells, cases_.keys.columns.size());
}

Section CaseTable::finish() {
  if (std::ranges::count(section_.headings, kMetricUnit, &Heading::unit) == 0)
    return std::move(section_);
  Rows rows(size());
  std::iota(rows.begin(), rows.end(), 0);
  const DataColumn& metric = section_.table["metric"];
  const DataColumn& operation = section_.table["operation"];
  DataColumn unit("unit");
  for (const RowSpan alike : Groups(rows, {&metric, &operation})) {
    const std::uint32_t code =
        unit.encode(unit_of(metric.text(alike[0]), operation.text(alike[0])));
    for (const RowIndex row : alike) unit.set_code(row, code);
  }
  const bool is_uniform =
      std::ranges::all_of(rows, [&](RowIndex row) { return unit.code(row) == unit.code(0); });
  for (Heading& heading : section_.headings) {
    if (heading.unit == kMetricUnit) heading.unit = is_uniform ? unit.text(0) : "the row's unit";
  }
  section_.headings.push_back({"unit", "", Display::only_in_json});
  section_.table.columns.push_back(std::move(unit));
  return std::move(section_);
}

}  // namespace nbodymark
