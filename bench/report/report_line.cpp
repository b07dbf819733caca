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

Exit codes: 0 success, 1 the run failed, 2 bad usage or input, 3 a requirement missed, a regression
or, in health, a host at fault.)";
}

ReportLine::ReportLine(Text command, std::string description, Text examples)
    : CommandLine("nbodymark-report " + command, std::move(description), help_around(examples)) {
  positionals("FILE", "the result files, folders or logs to read",
              [this](Text path, Text flag) { selection.add(parse_path(path, flag)); });
  option("--format", "NAME", list_names(kFormats) + " [text]",
         [this](Text name, Text flag) { output.format = row_named(kFormats, name, flag).id; });
  flag("--csv", "the same as --format csv, which prints one table", csv_);
}

void ReportLine::add_log_flags() {
  option("--operation", "NAME", "the operation of log tables that do not name one",
         [this](Text name, Text) { selection.operation = name; });
  list("--ranks", "N",
       "the number of ranks of runs that do not record it: one number, or one for each file",
       [this](Text count, Text flag) { ranks_.push_back(parse_int(count, flag, 1)); });
}

void ReportLine::add_where_flag() {
  repeated("--where", "COL=VALUE",
           "keep only the rows that match; !=, <, <=, > and >= work too. Repeat it for more values "
           "or columns",
           [this](Text filter, Text flag) { add_conditions(selection.where, filter, flag); });
}

void ReportLine::add_limits_flag(Rules& rules) {
  repeated("--limits", "FILE", "exit 3 unless every rule in this file is met",
           [&rules](Text path, Text flag) {
             std::ranges::move(read_limits(parse_path(path, flag)), std::back_inserter(rules));
           });
}

void ReportLine::add_table_flags(Text tables, std::string& metric) {
  add_log_flags();
  add_where_flag();
  option("--metric", "COL", "the column to report on [interactions_per_second, or t_avg_us]",
         [&metric](Text column, Text) { metric = column; });
  option("--table", "NAME",
         "print only one of these tables: " + tables + " [all; with --csv the first]",
         [this](Text name, Text) { output.table = name; });
}

void ReportLine::add_page_flag() {
  flag("--for-plot", "print all the tables that nbodymark-plot draws, as JSON", for_page);
}

bool ReportLine::read(Arguments arguments) {
  if (const auto text = parse(arguments)) {
    print_now(*text);
    return false;
  }
  if (selection.files.empty())
    throw usage_error(
        "no input was given; name a file other than NAME.calls.csv, or see nbodymark-report "
        "--help");
  if (csv_ && given("--format") && output.format != Format::csv)
    throw usage_error("give --csv or --format, not both");
  if (csv_) output.format = Format::csv;
  if (for_page) output = {Format::json};
  if (ranks_.size() > 1 && ranks_.size() != selection.files.size()) {
    throw usage_error("--ranks has {} numbers for {}; give one, or one for each", ranks_.size(),
                      counted(selection.files.size(), "file"));
  }
  for (std::size_t at = 0; at < selection.files.size() && !ranks_.empty(); ++at)
    selection.ranks[selection.files[at]] = ranks_[at % ranks_.size()];
  return true;
}

ExitCode ReportLine::show(const Document& document, Messages& messages) const {
  const std::string text = print_document(document, output, messages);
  messages.flush();
  print_now(text);
  return document.passed == false && !for_page ? ExitCode::wrong : ExitCode::ok;
}

}  // namespace nbodymark
