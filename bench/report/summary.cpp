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

}  // namespace

ExitCode run_summary(Arguments arguments, Messages& messages) {
  ReportLine line("summary", "Prints each case's median and noise, speed-ups, fits and outliers.",
                  kSummaryExamples);
  SummaryOptions options;
  line.add_table_flags(
      "cases, scaling, overtakes, fits, outliers, changes, history, findings, calls",
      options.metric);
  line.option("--by", "COL", "also group the rows by this column, or by file",
              [&](Text column, Text) { options.by = column; });
  line.repeated(
      "--require", "'COL>=X'",
      "exit 3 unless every case's median meets this rule, which may end in where COL=VALUE,...",
      [&](Text text, Text flag) { options.requirements.emplace_back(text, flag); });
  line.add_limits_flag(options.requirements);
  if (!line.read(arguments)) return ExitCode::ok;
  const auto is_of_cases = [](const ColumnFilter& one) { return is_scaling_column(one.column); };
  std::ranges::copy_if(line.selection.where, std::back_inserter(options.shown), is_of_cases);
  std::erase_if(line.selection.where, is_of_cases);
  line.selection.keeps_files_apart = lower_case(options.by) == "file";
  const Results results = load(line.selection, options.columns(), messages);
  return line.show(summarise(results, options, line.output, messages), messages);
}

}  // namespace nbodymark
