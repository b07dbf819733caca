#include <algorithm>
#include <cstdio>

#include "nbodymark/core/command_line.hpp"
#include "nbodymark/core/names.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/report/comparison.hpp"
#include "nbodymark/report/page_tables.hpp"
#include "nbodymark/report/summary.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {
namespace {

using Text = const std::string&;
using Arguments = std::span<const std::string>;

constexpr const char* kExamples =
    R"(A FILE is one of this product's CSVs, or a log of IMB, nccl-tests or OSU; - is stdin.
A folder stands for its CSVs.

Examples:
  nbodymark-report import slurm-4711.out > collectives.csv
  nbodymark-report summary results.csv --where precision=fp64
  nbodymark-report summary all_reduce.log --where total_bytes=1G --require 'busbw_gbs>=180'
  nbodymark-report summary results.csv --require 'gflops>=800 where backend=CPU/OpenMP,N>=8K'
  nbodymark-report health health --limits site.limits
  nbodymark-report compare yesterday.csv today.csv --fail-above 5
  nbodymark-report compare results.csv --by kernel --base direct
  nbodymark-report model results.csv --predict N=1M
  nbodymark-report model runs.csv --params proc,batch_size --metrics runtime,power_sys

Exit codes: 0 all right, 1 the run failed, 2 bad usage or input, 3 a requirement missed, a regression
or, in health, a host at fault.)";

/// The flags that the commands share.
class ReportLine : public CommandLine {
 public:
  ReportLine(Text command, std::string description)
      : CommandLine("nbodymark-report " + command, std::move(description), kExamples) {
    positionals("FILE", "results or logs", [this](Text path, Text flag) {
      for (Text file : files_named_by(parse_path(path, flag))) add_file(file);
    });
  }

  void add_log_flags() {
    option("--operation", "NAME", "for a log's tables that do not name theirs",
           [this](Text name, Text) { selection.operation = name; });
    list("--ranks", "N", "for runs that do not say: one number, or one for each file",
         [this](Text count, Text flag) { ranks_.push_back(parse_int(count, flag, 1)); });
  }

  void add_where_flag() {
    repeated("--where", "COL=VALUE",
             "keep these rows; also !=, <, <=, > and >=. Repeat it for more values or columns",
             [this](Text filter, Text flag) { add_conditions(selection.where, filter, flag); });
  }

  void add_limits_flag(Rules& rules) {
    repeated("--limits", "FILE", "exit 3 unless each rule in it is met",
             [&rules](Text path, Text flag) {
               std::ranges::move(read_limits(parse_path(path, flag)), std::back_inserter(rules));
             });
  }

  void add_table_flags(Text tables) {
    add_log_flags();
    add_where_flag();
    option("--metric", "COL", "the figure [interactions_per_second, or t_avg_us]",
           [this](Text column, Text) { selection.metric = column; });
    flag("--csv", "print one table as CSV", csv);
    option("--table", "NAME", "print only one of " + tables + " [all; with --csv the first]",
           [this](Text name, Text) { table = name; });
  }

  void add_page_flag() {
    flag("--for-plot", "print all the tables that nbodymark-plot draws", for_page);
  }

  /// False if the help was all that was asked for.
  bool read(Arguments arguments) {
    if (const auto text = parse(arguments)) {
      print_now(*text);
      return false;
    }
    if (selection.files.empty()) throw usage_error("name a file; see nbodymark-report --help");
    if (ranks_.size() > 1 && ranks_.size() != selection.files.size()) {
      throw usage_error("--ranks has {} numbers for {} file(s); give one, or one for each",
                        ranks_.size(), selection.files.size());
    }
    for (std::size_t at = 0; at < selection.files.size() && !ranks_.empty(); ++at)
      selection.ranks[selection.files[at]] = ranks_[at % ranks_.size()];
    return true;
  }

  [[nodiscard]] ExitCode show(const Dataset& dataset, const Report& report) const {
    const ReportTable& chosen =
        table.empty() ? report.tables.front() : row_named(report.tables, table, "--table");
    for (const ReportTable& each : report.tables) {
      if (&each == &chosen || (table.empty() && !csv))
        print_now(csv ? format_csv(dataset, each) : format_text(dataset, each));
    }
    return report.passed ? ExitCode::ok : ExitCode::wrong;
  }

  Selection selection;
  bool csv = false;
  bool for_page = false;
  std::string table;

 private:
  void add_file(Text path) {
    if (std::ranges::count(selection.files, path) > 0)
      throw usage_error("{} is named twice, so its rows would count twice", path);
    selection.files.push_back(path);
  }

  std::vector<int> ranks_;
};

ExitCode run_import(Arguments arguments) {
  ReportLine line("import", "Prints logs as the collective CSV.");
  line.add_log_flags();
  bool always = false;
  line.flag("--csv", "as it always does", always);
  if (!line.read(arguments)) return ExitCode::ok;
  print_now(import_files(line.selection));
  return ExitCode::ok;
}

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

ExitCode run_summary(Arguments arguments) {
  ReportLine line("summary", "Prints each case's median and noise, speed-ups, fits and outliers.");
  line.add_table_flags("cases, overtakes, fits, outliers");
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

ExitCode run_health(Arguments arguments) {
  ReportLine line("health",
                  "Says which hosts are at fault, and why, in the last launch of "
                  "nbodymark-health, --each or --pairs.");
  line.add_where_flag();
  Rules limits;
  line.add_limits_flag(limits);
  line.flag("--csv", "print a row for each host and check, and for each link at fault", line.csv);
  bool exclude = false;
  line.flag("--exclude", "print only the hosts at fault, as a list for sbatch --exclude", exclude);
  std::string limits_path;
  line.option("--write-limits", "FILE", "from a run that passes, for --limits",
              [&](Text path, Text flag) { limits_path = parse_path(path, flag); });
  if (!line.read(arguments)) return ExitCode::ok;
  if (line.csv && exclude) throw usage_error("give --csv or --exclude, not both");
  if (!limits_path.empty()) require_replaceable(limits_path);
  for (Text file : line.selection.files) {
    std::error_code ignored;
    if (std::filesystem::equivalent(file, limits_path, ignored))
      throw usage_error("--write-limits would overwrite the rows in {}", file);
  }

  const Health health = judge_health(line.selection, limits);
  if (exclude) {
    const std::string hosts = exclude_list(health);
    print_now(hosts.empty() ? "" : hosts + '\n');
  } else {
    print_now(line.csv ? health_csv(health) : health_text(health));
  }
  if (!limits_path.empty()) write_limits(health, limits_path);
  return health.passed() ? ExitCode::ok : ExitCode::wrong;
}

ExitCode run_compare(Arguments arguments) {
  ReportLine line("compare", "Says of each case whether it is faster or slower than in the base.");
  line.add_table_flags("cases, unmatched, means");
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
  const Dataset dataset(line.selection, options.by, {}, options.base_file());
  return line.show(dataset, compare(dataset, options));
}

ExitCode run_model(Arguments arguments) {
  ReportLine line("model", "Finds a formula for each metric, and predicts with it.");
  line.add_table_flags("rows, formulas, curves, as CSV");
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

ExitCode run_command(Arguments arguments) {
  constexpr std::array<Named<ExitCode (*)(Arguments)>, 5> kCommands{{{run_import, "import"},
                                                                     {run_summary, "summary"},
                                                                     {run_health, "health"},
                                                                     {run_compare, "compare"},
                                                                     {run_model, "model"}}};
  if (!arguments.empty() && !arguments.front().starts_with('-')) {
    return row_named(kCommands, arguments.front(), "the command").id(arguments.subspan(1));
  }
  CommandLine line("nbodymark-report", "Reads, summarises, compares and models results.",
                   kExamples);
  line.positionals("COMMAND", list_names(kCommands) + "; each has its own --help",
                   [](Text, Text) {});
  const auto text = line.parse(arguments);
  if (!text) throw usage_error("begin with a command: {}", list_names(kCommands));
  print_now(*text);
  return ExitCode::ok;
}

}  // namespace
}  // namespace nbodymark

int main(int argc, char** argv) {
  try {
    return static_cast<int>(
        nbodymark::run_command(std::vector<std::string>(argv + 1, argv + argc)));
  } catch (const std::exception& exception) {
    const nbodymark::Error error = nbodymark::as_error(exception);
    nbodymark::print_error(error.what());
    return static_cast<int>(error.code());
  }
}
