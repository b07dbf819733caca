#include <algorithm>
#include <map>

#include "nbodymark/core/quantity.hpp"
#include "nbodymark/schema/operations.hpp"
#include "src/report/page/sections.hpp"

namespace nbodymark {
namespace {

std::string describe_best(const Cases& cases, const ResultCase& item) {
  Cells words;
  for (const std::string_view key :
       split("label backend precision kernel mpi_ranks cpu_threads N operation transport ranks",
             ' ')) {
    const std::string& text = cases.text(item, key);
    if (!text.empty()) words.push_back(key_phrase(*find_column(key), text));
  }
  const Operation* operation = find_operation(cases.text(item, "operation"));
  if (item.kind == ResultKind::collective) words.push_back("at " + format_bytes(cases.size(item)));
  if (operation != nullptr && operation->has_block_per_rank())
    words.back() += cases.number(item, "total_bytes") ? " in all" : " a rank";
  const Column* ours = find_column(item.column->name);
  std::string name(ours != nullptr && ours->role == Role::measurement ? ours->heading
                                                                      : item.column->name);
  if (const auto call = name.find("per call");
      call != std::string::npos && operation != nullptr && operation->is_windowed())
    name.replace(call, 8, "per message");
  const std::string value =
      fmt::format("{:.3g} {}", item.median, ours != nullptr ? ours->unit : "");
  return fmt::format("{} {}: {} ({}).", higher_is_better(item.column->name) ? "Highest" : "Lowest",
                     name, trim(value), join(words, ", "));
}

}  // namespace

Cells best_values(const Cases& cases) {
  std::map<ResultKind, const ResultCase*> best;
  for (const ResultCase& item : cases.all) {
    // Libraries return at once from an empty message, so that is no record.
    if (item.count == 0 || item.kind == ResultKind::probe || cases.size(item) == 0 ||
        !cases.text(item, "host_a").empty())
      continue;
    const ResultCase*& holder = best.try_emplace(item.kind, &item).first->second;
    if (higher_is_better(item.column->name) ? item.median > holder->median
                                            : item.median < holder->median)
      holder = &item;
  }
  Cells lines;
  for (const auto& [kind, item] : best) lines.push_back(describe_best(cases, *item));
  return lines;
}

Cells change_summary(const Section& changes) {
  const DataTable& table = changes.table;
  if (table.size == 0) return {};
  std::map<std::pair<Number, std::string>, std::size_t> counts;
  for (RowIndex row = 0; row < table.size; ++row)
    ++counts[{table["launch"].number(row), table["time"].text(row)}];
  const auto& [when, count] =
      *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return {fmt::format("Cases changed their level {}, {} of them at run {}{}.",
                      counted(table.size, "time"), count, number_cell(when.first),
                      when.second.empty() ? "" : " (" + when.second + ')')};
}

}  // namespace nbodymark
