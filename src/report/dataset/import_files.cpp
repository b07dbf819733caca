#include <algorithm>
#include <array>

#include "nbodymark/core/text.hpp"
#include "nbodymark/report/result_file.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "src/report/dataset/cut_launches.hpp"

namespace nbodymark {

std::string import_files(const Selection& selection) {
  std::string csv;
  for (const std::string& path : selection.files) {
    ResultFile file(path, selection);
    ResultReader& rows = *file.rows;
    if (rows.kind() != ResultKind::collective)
      throw usage_error("{} holds {} rows, which need no import", path,
                        rows.kind() == ResultKind::nbody ? "n-body" : "probe");
    const std::span<const Column> known = format_of(rows.kind()).columns;
    const std::size_t run_id = column_index(rows.kind(), "run_id");
    const std::size_t run_rows = column_index(rows.kind(), "run_rows");
    std::vector<std::optional<std::size_t>> columns;
    for (const Column& column : known) columns.push_back(rows.column(column.name));
    const Completeness completeness(rows, path);
    // Each row up to its run_id, that cell, and the rest up to run_rows, which is the last.
    std::vector<std::array<std::string, 3>> parts;
    std::map<std::string, LaunchRows> launches;
    while (rows.next()) {
      auto& [before, id, after] = parts.emplace_back();
      for (std::size_t at = 0; at < run_rows; ++at) {
        const std::string cell = columns[at] ? rows.canonical(*columns[at]) : "";
        const std::string text = known[at].type == CellType::text ? text_cell(cell) : cell;
        if (at < run_id) before += text + ',';
        if (at == run_id) id = cell;
        if (at > run_id) after += ',' + text;
      }
      launches[id].count.add(completeness.run_rows());
    }
    if (parts.empty()) warn_of_no_results(path);
    const bool is_cut = file.has_unfinished_run ||
                        !find_cut_launches(completeness, read_launch_plans(find_run_records(path)),
                                           launches, selection)
                             .empty();
    for (const auto& [before, id, after] : parts) {
      csv += fmt::format("{}{}{},{}\n", before,
                         text_cell(fmt::format("{}{}", id, is_cut ? kCutShortMark : "")), after,
                         is_cut || id.empty() ? "" : cell_of(launches[id].count.all));
    }
  }
  if (csv.empty()) throw usage_error("there is nothing to import");
  return csv_header(ResultKind::collective) + '\n' + csv;
}

}  // namespace nbodymark
