#include "nbodymark/report/import.hpp"

#include <algorithm>

#include "nbodymark/results/load.hpp"

namespace nbodymark {

WantedColumns columns_to_import() {
  WantedColumns wanted;
  for (const Column& column : format_of(ResultKind::collective).columns)
    (column.type == CellType::real ? wanted.numbers : wanted.texts).emplace_back(column.name);
  return wanted;
}

Document import_document(const Results& results, Messages& messages) {
  const std::vector<IncompleteRun> incomplete = incomplete_runs(results, messages);
  Section section("rows", "");
  for (const Column& column : format_of(ResultKind::collective).columns) {
    section.headings.push_back({std::string(column.name), std::string(column.unit), Display::always,
                                column.role < Role::setting, column.type != CellType::text});
    section.table.columns.push_back(results[column.name]);
  }
  section.table.size = results.size();
  DataColumn& run_id = section.table.columns[column_index(ResultKind::collective, "run_id")] =
      DataColumn("run_id");
  DataColumn& run_rows = section.table.columns[column_index(ResultKind::collective, "run_rows")] =
      DataColumn("run_rows");
  for (const ResultFile& file : results.files) {
    if (file.kind != ResultKind::collective)
      throw usage_error(
          "{} holds {} rows, which need no import; the other commands read it directly", file.path,
          file.kind == ResultKind::nbody ? "n-body" : "probe");
    const bool is_incomplete = std::ranges::count(incomplete, &file, &IncompleteRun::file) > 0;
    std::map<std::size_t, double> rows_of_run;
    for (const RunInFile& own : file.runs) rows_of_run[own.run] = static_cast<double>(own.rows);
    for (RowIndex row = file.begin; row < file.end; ++row) {
      const Run& run = results.runs[results.run_of(row)];
      run_id.set(row,
                 std::string(run.has_id ? run.id : "")
                     .append(is_incomplete && !run.is_marked_incomplete ? kIncompleteMark : ""));
      if (run.has_id && !is_incomplete && rows_of_run.contains(results.run_of(row)))
        run_rows.set(row, rows_of_run[results.run_of(row)]);
    }
  }
  if (results.size() == 0) throw usage_error("there is nothing to import");
  Document document;
  document.sections.push_back(std::move(section));
  return document;
}

}  // namespace nbodymark
