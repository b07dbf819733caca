#include "bench/report/report_line.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/report/verdict.hpp"

namespace nbodymark {
namespace {

constexpr const char* kHealthExamples = R"(
  nbodymark-report health health
  nbodymark-report health health --write-limits site.limits
  nbodymark-report health health --limits site.limits
  nbodymark-report health pairs.csv --exclude)";

}  // namespace

ExitCode run_health(Arguments arguments, Messages& messages) {
  ReportLine line("health",
                  "Reports which hosts are faulty and why, from the results of nbodymark-health, "
                  "--each or --pairs.",
                  kHealthExamples);
  line.add_where_flag();
  Rules limits;
  line.add_limits_flag(limits);
  std::optional<SlurmTopology> topology;
  line.option("--topology", "FILE",
              "Slurm's topology.conf, which names each host's switch [as recorded by the run, or "
              "inferred from the timings]",
              [&](Text path, Text flag) { topology.emplace(parse_path(path, flag)); });
  bool exclude = false;
  line.flag("--exclude", "print only the hosts at fault, as a list for sbatch --exclude", exclude);
  std::string limits_path;
  line.option("--write-limits", "FILE",
              "if the run passes, write a file for --limits from its values",
              [&](Text path, Text flag) { limits_path = parse_path(path, flag); });
  if (!line.read(arguments)) return ExitCode::ok;
  if (line.output.format != Format::text && exclude)
    throw usage_error("--exclude prints a plain host list; give a format or --exclude, not both");
  if (!limits_path.empty()) require_limits_writable(limits_path);

  for (const ColumnFilter& filter : line.selection.where) {
    if (filter.column != "file" && find_column(filter.column) == nullptr)
      throw usage_error("no file has a column named {}", quote_for_message(filter.column));
  }
  line.selection.keeps_files_apart = true;
  const Results results = load(line.selection, columns_to_diagnose(limits), messages);
  std::optional<Diagnosis> diagnosis = diagnose(results, limits, topology);
  if (!diagnosis) {
    throw usage_error(
        "no row{} measures a host or a pair of hosts; use results of nbodymark-health, nbodymark "
        "--each or nbodymark-sweep --pairs",
        results.where.empty() ? "" : " that passes --where");
  }
  for (Text file : diagnosis->files_without_hosts)
    diagnosis->notes.push_back(file + " has no row of a host, and is not judged.");
  Document document = verdict_document(*diagnosis);
  if (exclude) {
    document = {document.passed};
    if (const std::string hosts = exclude_list(*diagnosis); !hosts.empty())
      document.headline = {hosts};
  }
  const ExitCode code = line.show(document, messages);
  if (!limits_path.empty()) write_limits(*diagnosis, limits_path, messages);
  return code;
}

}  // namespace nbodymark
