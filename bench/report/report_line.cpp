#include "bench/report/report_line.hpp"

#include <algorithm>

#include "nbodymark/core/names.hpp"
#include "nbodymark/core/quantity.hpp"

namespace nbodymark {

std::string help_around(Text examples) {
  return R"(A FILE is one of this product's CSVs, or a log of IMB, nccl-tests or OSU; - is stdin.
A folder stands for its CSVs.

Examples:)" +
         examples + R"(

Exit codes: 0 all right, 1 the run failed, 2 bad usage or input, 3 a requirement missed, a regression
or, in health, a host at fault.)";
}

ReportLine::ReportLine(Text command, std::string description, Text examples)
    : CommandLine("nbodymark-report " + command, std::move(description), help_around(examples)) {
  positionals("FILE", "results or logs", [this](Text path, Text flag) {
    const std::string named = parse_path(path, flag);
    for (Text file : files_named_by(named)) {
      add_file(file);
      if (file != named) selection.folders[file] = named;
    }
  });
}

void ReportLine::add_log_flags() {
  option("--operation", "NAME", "for a log's tables that do not name theirs",
         [this](Text name, Text) { selection.operation = name; });
  list("--ranks", "N", "for runs that do not say: one number, or one for each file",
       [this](Text count, Text flag) { ranks_.push_back(parse_int(count, flag, 1)); });
}

void ReportLine::add_where_flag() {
  repeated("--where", "COL=VALUE",
           "keep these rows; also !=, <, <=, > and >=. Repeat it for more values or columns",
           [this](Text filter, Text flag) { add_conditions(selection.where, filter, flag); });
}

void ReportLine::add_limits_flag(Rules& rules) {
  repeated("--limits", "FILE", "exit 3 unless each rule in it is met",
           [&rules](Text path, Text flag) {
             std::ranges::move(read_limits(parse_path(path, flag)), std::back_inserter(rules));
           });
}

void ReportLine::add_table_flags(Text tables) {
  add_log_flags();
  add_where_flag();
  option("--metric", "COL", "the figure [interactions_per_second, or t_avg_us]",
         [this](Text column, Text) { selection.metric = column; });
  flag("--csv", "print one table as CSV", csv);
  option("--table", "NAME", "print only one of " + tables + " [all; with --csv the first]",
         [this](Text name, Text) { table = name; });
}

void ReportLine::add_page_flag() {
  flag("--for-plot", "print all the tables that nbodymark-plot draws", for_page);
}

bool ReportLine::read(Arguments arguments) {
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

ExitCode ReportLine::show(const Dataset& dataset, const Report& report) const {
  const ReportTable& chosen =
      table.empty() ? report.tables.front() : row_named(report.tables, table, "--table");
  if (csv) {
    print_now(format_csv(dataset, chosen));
  } else {
    print_now(table.empty() ? format_text(dataset, report) : format_text(dataset, chosen));
  }
  return report.passed ? ExitCode::ok : ExitCode::wrong;
}

void ReportLine::add_file(Text path) {
  if (std::ranges::count(selection.files, path) > 0)
    throw usage_error("{} is named twice, so its rows would count twice", path);
  selection.files.push_back(path);
}

}  // namespace nbodymark
