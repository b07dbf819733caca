#include "bench/flags/health.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "nbodymark/core/quantity.hpp"

namespace nbodymark {
namespace {

using Text = const std::string&;

constexpr const char* kExamples = R"(On one host, the ranks stand in for hosts.

Examples:
  srun --ntasks-per-node=1 --cpus-per-task=64 nbodymark-health
  mpirun nbodymark-health --checks compute,links --soak 2h
  mpirun nbodymark-health --write-limits good.limits
  mpirun nbodymark-health --limits good.limits --output after-maintenance

Exit codes: 0 pass, 1 the run failed, 2 bad usage or input, 3 a verdict that is not ok.)";

/// The unit is needed, as Slurm would take a bare number for minutes and sleep for seconds.
double parse_duration_seconds(Text text, Text flag) {
  constexpr std::array<Named<double>, 5> kUnits{
      {{1, "s"}, {60, "m"}, {60, "min"}, {3600, "h"}, {86400, "d"}}};
  double count = 0;
  const char* const end = text.data() + text.size();
  const std::string_view unit(std::from_chars(text.data(), end, count).ptr, end);
  for (const auto& [seconds, name] : kUnits) {
    if (name == lower_case(trim(unit)) && count > 0 && std::isfinite(count * seconds))
      return count * seconds;
  }
  throw usage_error("{}: {} is not a duration, such as 90s, 10m or 2h", flag,
                    quote_for_message(text));
}

std::optional<std::string> parse_flags(std::span<const std::string> arguments,
                                       HealthOptions& options) {
  CommandLine line("nbodymark-health",
                   "Checks every host, and reports which hosts are faulty and why.", kExamples);
  line.section("What to run");
  line.list("--checks", "NAME", list_checks() + " [all that can run]",
            [&](Text name, Text) { options.checks.push_back(name); });
  line.option(
      "--soak", "DURATION",
      "after the checks, repeat compute, links and gpu on fresh data for this long, as in 2h",
      [&](Text text, Text flag) { options.soak_seconds = parse_duration_seconds(text, flag); });
  line.flag("--all-pairs", "time the link between every two hosts", options.all_pairs);
  line.option("--topology", "FILE",
              "Slurm's topology.conf, which names each host's switch [from Slurm's variables, or "
              "inferred from the timings]",
              [&](Text path, Text flag) { options.topology_file = parse_path(path, flag); });
  line.option("--sysfs", "DIR", "the sysfs folder to read the hardware inventory from [/sys]",
              [&](Text path, Text flag) {
                options.sysfs = parse_path(path, flag);
                if (!std::filesystem::is_directory(options.sysfs))
                  throw usage_error("{}: {} is not a folder", flag, path);
              });
  line.section("Results");
  line.option("--limits", "FILE", "a file of limits that every host must meet",
              [&](Text path, Text flag) { options.limits_file = parse_path(path, flag); });
  line.option("--write-limits", "FILE",
              "if the run passes, write a file for --limits from its values",
              [&](Text path, Text flag) { options.new_limits_file = parse_path(path, flag); });
  line.option("--output", "FOLDER", "the folder that results are appended to [health]",
              [&](Text path, Text flag) {
                if (path == "-")
                  throw usage_error(
                      "{} cannot be -, because the verdict goes to stdout; name a folder", flag);
                options.folder = parse_path(path, flag);
              });
  add_run_flags(line, options.session, "--timeout");
  if (auto text = line.parse(arguments)) return text;

  settle(options);
  if (options.all_pairs && !options.checks.empty() &&
      std::ranges::count(options.checks, "links") == 0)
    throw usage_error("--all-pairs needs the links check; add links to --checks");
  return std::nullopt;
}

}  // namespace

int health_main(int argc, char** argv, MakeBackends make_backends) {
  Termination termination;
  HealthOptions options;
  return session_main(
      argc, argv, Threading::funneled,
      [&](std::span<const std::string> arguments) { return parse_flags(arguments, options); },
      options.session,
      [&](Session& session) { run_health(session, options, make_backends, termination); });
}

}  // namespace nbodymark
