#include "nbodymark/report/model.hpp"

#include "bench/report/report_line.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/report/page_tables.hpp"

namespace nbodymark {
namespace {

constexpr const char* kModelExamples = R"(
  nbodymark-report model results.csv --predict N=1M
  nbodymark-report model results.csv collectives.csv --where backend=MPI --predict N=1M,mpi_ranks=64
  nbodymark-report model mummi-page.txt --predict batch_size=200
  nbodymark-report model runs.csv --params proc,batch_size --metrics runtime,power_sys
  nbodymark-report model small.csv --params proc --metrics runtime --test large.csv)";

}  // namespace

ExitCode run_model(Arguments arguments) {
  ReportLine line("model", "Finds a formula for each metric, and predicts with it.",
                  kModelExamples);
  line.add_table_flags("rows, formulas, curves, points, labels, as CSV");
  line.add_page_flag();
  ModelOptions options;
  const auto adding_to = [](Cells& names) {
    return [&names](Text name, Text) { names.push_back(name); };
  };
  line.list("--params", "COL", "up to four [for our own results, sizes and ranks]",
            adding_to(options.columns.parameters));
  line.list("--metrics", "COL", "[for our own results, time and power]",
            adding_to(options.columns.metrics));
  line.list("--group-by", "COL", "a model for each value", adding_to(options.columns.groups));
  line.option("--test", "FILE", "predict this file's rows",
              [&](Text path, Text flag) { options.test_file = parse_path(path, flag); });
  line.repeated("--predict", "K=V,...", "configurations, as in proc=768,1536,batch=100",
                adding_to(options.predictions));
  line.option("--hosts", "COL", "the parameter that counts hosts, for energy",
              [&](Text name, Text) { options.hosts_parameter = name; });
  if (!line.read(arguments)) return ExitCode::ok;
  if (!line.selection.metric.empty()) options.columns.metrics.push_back(line.selection.metric);
  const std::string table = line.table.empty() && line.csv ? "rows" : line.table;
  print_now(line.for_page ? model_page_tables(line.selection, options)
                          : model_tables(line.selection, options, {table}).front());
  return ExitCode::ok;
}

}  // namespace nbodymark
