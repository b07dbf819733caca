#include "nbodymark/report/health.hpp"

#include "bench/report/report_line.hpp"
#include "nbodymark/core/quantity.hpp"

namespace nbodymark {
namespace {

constexpr const char* kHealthExamples = R"(
  nbodymark-report health health
  nbodymark-report health health --write-limits site.limits
  nbodymark-report health health --limits site.limits
  nbodymark-report health pairs.csv --exclude)";

}  // namespace

ExitCode run_health(Arguments arguments) {
  ReportLine line("health",
                  "Says which hosts are at fault, and why, in the last launch of "
                  "nbodymark-health, --each or --pairs.",
                  kHealthExamples);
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
  if (!limits_path.empty()) require_limits_writable(limits_path);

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

}  // namespace nbodymark
