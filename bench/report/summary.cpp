#include "nbodymark/report/summary.hpp"

#include <algorithm>

#include "bench/report/report_line.hpp"

namespace nbodymark {
namespace {

constexpr const char* kSummaryExamples = R"(
  nbodymark-report summary results.csv --where precision=fp64
  nbodymark-report summary collectives.csv --metric busbw_gbs --csv
  nbodymark-report summary all_reduce.log --where total_bytes=1G --require 'busbw_gbs>=180'
  nbodymark-report summary results.csv --require 'gflops>=800 where backend=CPU/OpenMP,N>=8K')";

/// Of the cases of many hosts, only the first few that miss a requirement are worth a line.
void keep_first_misses(ReportTable& cases) {
  constexpr std::size_t kMostRows = 20;
  const auto column = std::ranges::find(cases.columns, "requirement") - cases.columns.begin();
  std::erase_if(cases.rows, [&](const ReportTable::Row& row) {
    return !std::get<std::string>(row.cells[column]).starts_with("MISSED");
  });
  cases.title = fmt::format("{} of the {} case(s) that miss a requirement; --csv has all",
                            std::min(cases.rows.size(), kMostRows), cases.rows.size());
  if (cases.rows.size() > kMostRows) cases.rows.resize(kMostRows);
}

}  // namespace

ExitCode run_summary(Arguments arguments) {
  ReportLine line("summary", "Prints each case's median and noise, speed-ups, fits and outliers.",
                  kSummaryExamples);
  line.add_table_flags("cases, overtakes, fits, outliers, changes, history");
  std::string by;
  line.option("--by", "COL", "also keep rows apart by this column, or by file",
              [&](Text column, Text) { by = column; });
  Rules requirements;
  line.repeated("--require", "'COL>=X'",
                "exit 3 unless every case's median meets it; may end in where COL=VALUE,...",
                [&](Text text, Text flag) { requirements.emplace_back(text, flag); });
  line.add_limits_flag(requirements);
  if (!line.read(arguments)) return ExitCode::ok;
  Filter shown = line.selection.where;
  std::erase_if(shown, [](const ColumnFilter& one) { return !is_scaling_column(one.column); });
  std::erase_if(line.selection.where,
                [](const ColumnFilter& one) { return is_scaling_column(one.column); });

  std::optional<Health> health;
  if (!line.csv && line.table.empty()) {
    line.selection.keep_pipes();
    health = judge_any_hosts(line.selection);
  }
  const Cells merged = columns_to_merge(health);
  // A requirement holds of each host, and not of their median.
  const Dataset dataset(line.selection, by, summary_columns(requirements), "",
                        requirements.empty() ? merged : Cells());
  Report report = summarise(dataset, requirements, shown);
  if (health && !merged.empty()) {
    print_now(health_text(*health) + '\n');
    report.tables.front().title += ", over all hosts; --csv has each";
    if (!requirements.empty()) {
      report.tables.resize(1);
      keep_first_misses(report.tables.front());
    }
  }
  return line.show(dataset, report);
}

}  // namespace nbodymark
