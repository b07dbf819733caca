#include "bench/report/report_line.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/report/comparison.hpp"
#include "nbodymark/report/page_tables.hpp"

namespace nbodymark {
namespace {

constexpr const char* kCompareExamples = R"(
  nbodymark-report compare openmpi.csv mpich.csv
  nbodymark-report compare history.csv tonight.csv --fail-above 20
  nbodymark-report compare results.csv --by kernel --base direct
  nbodymark-report compare collectives.csv --base before --table means)";

}  // namespace

ExitCode run_compare(Arguments arguments) {
  ReportLine line("compare", "Says which side is faster, at which sizes, and what differed.",
                  kCompareExamples);
  line.add_table_flags("cases, unmatched, means, differences");
  line.add_page_flag();
  ComparisonOptions options;
  line.option("--by", "COL", "compare this column's values [file; with one file, label]",
              [&](Text column, Text) { options.by = column; });
  line.option("--base", "VALUE", "the one that the others are held against [the first]",
              [&](Text value, Text) { options.base = value; });
  line.list("--ignore", "COL", "let a case differ between the sides in these",
            [&](Text column, Text) { options.ignored.push_back(column); });
  line.option("--fail-above", "PCT", "exit 3 if a case takes that much longer",
              [&](Text percent, Text flag) {
                options.fail_above_percent = parse_non_negative(
                    percent.substr(0, percent.size() - (percent.ends_with('%') ? 1 : 0)), flag);
              });
  if (!line.read(arguments)) return ExitCode::ok;
  if (line.for_page) {
    print_now(result_page_tables(line.selection, options));
    return ExitCode::ok;
  }
  options.complete(line.selection);
  const Dataset dataset(line.selection, options.by, comparison_columns(), options.base_file(),
                        options.pooled_columns());
  return line.show(dataset, compare(dataset, options));
}

}  // namespace nbodymark
