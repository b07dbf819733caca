#include "nbodymark/report/whatif.hpp"

#include "bench/report/report_line.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/results/profile.hpp"

namespace nbodymark {
namespace {

constexpr const char* kWhatifExamples = R"(
  mpirun -n 64 nbodymark-sweep --profile profile.csv --output here.csv
  mpirun -n 64 nbodymark-sweep --profile profile.csv --output there.csv    # on the other network
  nbodymark-report whatif profile.csv --from here.csv --to there.csv)";

}  // namespace

ExitCode run_whatif(Arguments arguments, Messages& messages) {
  ReportLine line("whatif",
                  "Predicts a profiled application's runtime on another network or MPI library.",
                  kWhatifExamples);
  Selection from;
  Selection to;
  line.repeated("--from", "FILE", "a sweep of the network on which it was profiled",
                [&](Text path, Text flag) { from.add(parse_path(path, flag)); });
  line.repeated("--to", "FILE", "a sweep of the other network",
                [&](Text path, Text flag) { to.add(parse_path(path, flag)); });
  line.add_where_flag();
  if (!line.read(arguments)) return ExitCode::ok;
  if (from.files.empty() || to.files.empty())
    throw usage_error("name a sweep of each network, with --from and --to");
  const Results profile = load(line.selection, {.numbers = profile_columns()}, messages);
  return line.show(what_if(profile, load(from, {}, messages), load(to, {}, messages), messages),
                   messages);
}

}  // namespace nbodymark
