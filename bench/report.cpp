#include <array>

#include "bench/report/report_line.hpp"
#include "nbodymark/core/names.hpp"

namespace nbodymark {
namespace {

constexpr const char* kExamples = R"(
  nbodymark-report import slurm-4711.out > collectives.csv
  nbodymark-report summary results.csv --where precision=fp64
  nbodymark-report health health --limits site.limits
  nbodymark-report compare history.csv tonight.csv --fail-above 20
  nbodymark-report model results.csv --predict N=1M
  nbodymark-report whatif profile.csv --from ethernet.csv --to infiniband.csv)";

ExitCode run_command(Arguments arguments, Messages& messages) {
  constexpr std::array<Named<ExitCode (*)(Arguments, Messages&)>, 7> kCommands{
      {{run_import, "import"},
       {run_summary, "summary"},
       {run_health, "health"},
       {run_compare, "compare"},
       {run_accept, "accept"},
       {run_model, "model"},
       {run_whatif, "whatif"}}};
  if (!arguments.empty() && !arguments.front().starts_with('-')) {
    return row_named(kCommands, arguments.front(), "the command")
        .id(arguments.subspan(1), messages);
  }
  CommandLine line("nbodymark-report", "Reads, summarises, compares and models results.",
                   help_around(kExamples));
  line.positionals("COMMAND", list_names(kCommands) + "; each has its own --help",
                   [](Text, Text) {});
  const auto text = line.parse(arguments);
  if (!text) throw usage_error("the first argument must be a command: {}", list_names(kCommands));
  print_now(*text);
  return ExitCode::ok;
}

}  // namespace
}  // namespace nbodymark

int main(int argc, char** argv) {
  nbodymark::Messages messages;
  try {
    const auto code =
        nbodymark::run_command(std::vector<std::string>(argv + 1, argv + argc), messages);
    messages.flush();
    return static_cast<int>(code);
  } catch (const std::exception& exception) {
    messages.flush();
    const nbodymark::Error error = nbodymark::as_error(exception);
    nbodymark::print_error(error.what());
    return static_cast<int>(error.code());
  }
}
