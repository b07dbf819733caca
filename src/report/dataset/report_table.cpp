#include "nbodymark/report/report_table.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/core/text.hpp"
#include "nbodymark/table/aligned.hpp"

namespace nbodymark {
namespace {

/// Four significant digits, but all those of a count.
std::string for_reading(const ReportCell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  const auto value = std::get<std::optional<double>>(cell);
  if (!value) return "";
  const bool count = *value == std::floor(*value) || std::abs(*value) >= 1000;
  return count && std::abs(*value) < 1e7 ? fmt::format("{:.0f}", *value)
                                         : fmt::format("{:.4g}", *value);
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

std::string format_kind(const Dataset& dataset, const ReportTable& table, ResultKind kind) {
  std::vector<Cells> full{dataset.key_columns};
  full[0].insert(full[0].end(), table.columns.begin(), table.columns.end());
  for (const ReportTable::Row& row : table.rows) {
    if (row.kind != kind) continue;
    full.push_back(row.key);
    for (const ReportCell& cell : row.cells) full.back().push_back(for_reading(cell));
  }
  if (full.size() == 1) return "";

  std::vector<Cells> shown(full.size());
  std::vector<std::string> shared;
  for (std::size_t column = 0; column < full[0].size(); ++column) {
    const std::string& name = full[0][column];
    const auto all_equal = [&](const auto& wanted) {
      return std::all_of(full.begin() + 1, full.end(),
                         [&](const Cells& row) { return row[column] == wanted(row); });
    };
    const bool constant =
        all_equal([&](const Cells&) -> const std::string& { return full[1][column]; });
    if ((constant && full[1][column].empty()) || std::ranges::count(table.only_in_csv, name) > 0)
      continue;
    if (name == "total_bytes" &&
        all_equal([&](const Cells& row) -> const std::string& { return row[column - 1]; }))
      continue;
    if (constant && (column < dataset.key_columns.size() || name == "metric" || name == "basis" ||
                     name == "base" || name == "new")) {
      shared.push_back(fmt::format("{}={}", name, on_one_line(full[1][column])));
      continue;
    }
    for (std::size_t row = 0; row < full.size(); ++row)
      shown[row].push_back(full[row][column].empty() ? "-" : on_one_line(full[row][column]));
  }
  return fmt::format("{}\n{}{}\n", table.title,
                     shared.empty() ? "" : "(" + join(shared, ", ") + ")\n", aligned_table(shown));
}

}  // namespace

void ReportTable::add(const Dataset& dataset, const ResultCase& item,
                      const std::vector<std::string_view>& without, std::vector<ReportCell> cells) {
  rows.push_back({item.kind, item.key, std::move(cells)});
  for (const std::string_view column : without)
    rows.back().key.at(dataset.key_index(column)).clear();
}

std::string format_csv(const Dataset& dataset, const ReportTable& table) {
  std::vector<std::size_t> keys;
  Cells names;
  for (const ResultKind kind : kOurKinds) {
    if (std::ranges::count(dataset.cases, kind, &ResultCase::kind) == 0) continue;
    for (const std::string& name : key_columns_of(kind)) {
      if (std::ranges::count(names, name) > 0) continue;
      names.push_back(name);
      keys.push_back(dataset.key_index(name));
    }
  }
  if (const std::size_t by = dataset.key_index(dataset.also_by_column);
      by < dataset.key_columns.size() && std::ranges::count(keys, by) == 0) {
    names.push_back(text_cell(dataset.key_columns[by]));
    keys.push_back(by);
  }
  names.insert(names.end(), table.columns.begin(), table.columns.end());
  std::string text = join(names, ",") + '\n';
  for (const ReportTable::Row& row : table.rows) {
    for (const std::size_t key : keys) text += text_cell(row.key[key]) + ',';
    for (const ReportCell& cell : row.cells) {
      const auto* words = std::get_if<std::string>(&cell);
      text += (words != nullptr ? text_cell(*words)
                                : number_cell(std::get<std::optional<double>>(cell))) +
              ',';
    }
    text.back() = '\n';
  }
  return text;
}

std::string format_text(const Dataset& dataset, const ReportTable& table) {
  std::string text;
  for (const ResultKind kind : kOurKinds) text += format_kind(dataset, table, kind);
  return text;
}

std::string format_text(const Dataset& dataset, const Report& report) {
  std::string text;
  for (const std::string& sentence : report.conclusion) text += on_one_line(sentence) + '\n';
  if (!text.empty()) text += '\n';
  for (const Showing showing : {Showing::first, Showing::in_order}) {
    for (const ReportTable& table : report.tables) {
      if (table.showing == showing) text += format_text(dataset, table);
    }
  }
  return text;
}

}  // namespace nbodymark
