#include "bench/report/report_line.hpp"

namespace nbodymark {
namespace {

constexpr const char* kImportExamples = R"(
  nbodymark-report import slurm-4711.out > collectives.csv
  nbodymark-report import osu-2.log osu-64.log --ranks 2,64 > osu.csv
  nbodymark-report import all_reduce.log --operation allreduce > nccl.csv)";

}  // namespace

ExitCode run_import(Arguments arguments) {
  ReportLine line("import", "Prints logs as the collective CSV.", kImportExamples);
  line.add_log_flags();
  bool always = false;
  line.flag("--csv", "as it always does", always);
  if (!line.read(arguments)) return ExitCode::ok;
  print_now(import_files(line.selection));
  return ExitCode::ok;
}

}  // namespace nbodymark
