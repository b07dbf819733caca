#include "bench/report/report_line.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/report/comparison.hpp"
#include "nbodymark/report/page.hpp"

namespace nbodymark {
namespace {

constexpr const char* kCompareExamples = R"(
  nbodymark-report compare openmpi.csv mpich.csv
  nbodymark-report compare history.csv tonight.csv --fail-above 20
  nbodymark-report compare results.csv --by kernel --base direct
  nbodymark-report compare collectives.csv --base before --table means)";

}  // namespace

ExitCode run_compare(Arguments arguments, Messages& messages) {
  ReportLine line(
      "compare",
      "Compares sets of results: which is faster, at which sizes, and how their setups differed.",
      kCompareExamples);
  ComparisonOptions options;
  line.add_table_flags("cases, unmatched, means, differences", options.metric);
  line.add_page_flag();
  Cells series;
  line.list("--series", "COL",
            "with --for-plot: make a separate series for each value of this column",
            [&](Text column, Text) { series.push_back(column); });
  line.option("--by", "COL", "compare this column's values [file; with one file, label or setup]",
              [&](Text column, Text) { options.by = column; });
  line.option("--base", "VALUE", "the value of --by that the others are compared with [the first]",
              [&](Text value, Text) { options.base = value; });
  line.list("--ignore", "COL", "ignore these columns when matching cases between the sides",
            [&](Text column, Text) { options.ignored.push_back(column); });
  line.option("--fail-above", "PCT",
              "exit 3 if the newest run of a case takes that much longer than its baseline",
              [&](Text percent, Text flag) {
                options.fail_above_percent = parse_non_negative(
                    percent.substr(0, percent.size() - (percent.ends_with('%') ? 1 : 0)), flag);
              });
  line.flag("--allow-missing", "with --fail-above: let cases of the baseline be absent",
            options.allows_missing);
  line.option("--runs", "N",
              "with --fail-above: a case fails only if its last N runs are all slow [1]",
              [&](Text count, Text flag) { options.judged_runs = parse_int(count, flag, 1); });
  if (!line.read(arguments)) return ExitCode::ok;
  if (!options.fail_above_percent && (options.allows_missing || line.given("--runs")))
    throw usage_error("--allow-missing and --runs need --fail-above");
  if (!series.empty() && !line.for_page)
    throw usage_error("--series is only for plots; use --by to compare a column's values");
  const bool is_asked = !options.by.empty() || options.base;
  options.choose_sides(line.selection);
  const PageOptions for_page{options, is_asked, series};
  const Results results =
      load(line.selection, line.for_page ? for_page.columns() : options.columns(), messages);
  if (!line.for_page) return line.show(compare(results, options, line.output, messages), messages);
  Document page = result_page(results, for_page, messages);
  add_page_tables(results, page);
  return line.show(page, messages);
}

}  // namespace nbodymark
