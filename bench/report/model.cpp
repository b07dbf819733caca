#include "nbodymark/report/model.hpp"

#include "bench/report/report_line.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/report/page.hpp"

namespace nbodymark {
namespace {

constexpr const char* kModelExamples = R"(
  nbodymark-report model results.csv --predict N=1M
  nbodymark-report model results.csv collectives.csv --where backend=MPI --predict N=1M,mpi_ranks=64
  nbodymark-report model mummi-page.txt --predict batch_size=200
  nbodymark-report model runs.csv --params proc,batch_size --metrics runtime,power_sys
  nbodymark-report model small.csv --params proc --metrics runtime --test large.csv)";

}  // namespace

ExitCode run_model(Arguments arguments, Messages& messages) {
  ReportLine line("model", "Finds a formula for each metric, and predicts with it.",
                  kModelExamples);
  ModelOptions options;
  std::string metric;
  std::string test_file;
  line.add_table_flags("rows, formulas, curves, points, labels, as CSV", metric);
  line.add_page_flag();
  const auto adding_to = [](Cells& names) {
    return [&names](Text name, Text) { names.push_back(name); };
  };
  line.list("--params", "COL",
            "the model's parameters, up to four columns [for nbodymark's results, sizes and ranks]",
            adding_to(options.columns.parameters));
  line.list("--metrics", "COL", "the columns to model [for nbodymark's results, time and power]",
            adding_to(options.columns.metrics));
  line.list("--group-by", "COL", "fit a separate model for each value of these columns",
            adding_to(options.columns.groups));
  line.option("--test", "FILE", "predict this file's rows",
              [&](Text path, Text flag) { test_file = parse_path(path, flag); });
  line.repeated("--predict", "K=V,...",
                "the configurations to predict, as in proc=768,1536,batch=100",
                adding_to(options.predictions));
  line.option("--hosts", "COL", "the parameter that counts hosts, which is used to compute energy",
              [&](Text name, Text) { options.hosts_parameter = name; });
  if (!line.read(arguments)) return ExitCode::ok;
  if (!metric.empty()) options.columns.metrics.push_back(metric);
  if (!line.output.table.empty() && line.output.format == Format::text)
    line.output.format = Format::csv;
  // A line every few seconds, so that a short study prints none.
  options.on_progress = [since_last_line = Stopwatch()](Text name, double share) mutable {
    if (since_last_line.seconds() < 3) return;
    since_last_line = {};
    print_note(fmt::format("[{:3.0f}%] fitting {}", 100 * share, name));
  };
  line.selection.foreign_columns = options.columns.parameters;
  const Results results = load(line.selection, options.wanted(), messages);
  line.selection.files = {test_file};
  std::optional<Results> tested;
  if (!test_file.empty()) tested = load(line.selection, options.wanted(), messages);
  Document document = model(results, tested ? &*tested : nullptr, options, line.output, messages);
  if (line.for_page) add_page_tables(results, document);
  return line.show(document, messages);
}

}  // namespace nbodymark
