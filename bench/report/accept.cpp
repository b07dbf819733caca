#include "bench/report/report_line.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/results/accepted.hpp"

namespace nbodymark {

ExitCode run_accept(Arguments arguments, Messages& messages) {
  CommandLine line(
      "nbodymark-report accept",
      "Starts a new baseline for compare --fail-above at one run of a history.",
      R"(HISTORY is a file or a folder. The run is recorded in FILE.accepted, beside the file that has it.

Examples:
  nbodymark-report accept history.csv
  nbodymark-report accept history 20270104T020000Z-5d0e71c2)");
  Cells words;
  line.positionals("HISTORY [RUN_ID]",
                   "the history, and the run that starts the new baseline [its last]",
                   [&](Text word, Text) { words.push_back(word); });
  if (const auto text = line.parse(arguments)) {
    print_now(*text);
    return ExitCode::ok;
  }
  if (words.empty() || words.size() > 2)
    throw usage_error(
        "accept takes one history and an optional run ID; see nbodymark-report accept --help");
  Selection selection;
  selection.add(parse_path(words[0], "HISTORY"));
  const Results history = load(selection, {}, messages);
  const Run& run =
      accept_run(history, words.size() == 2 ? std::optional(words[1]) : std::nullopt, messages);
  print_now(fmt::format("The baseline of {} now starts at run {}.\n", words[0], run.id));
  return ExitCode::ok;
}

}  // namespace nbodymark
