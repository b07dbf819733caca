#include "nbodymark/report/import.hpp"

#include "bench/report/report_line.hpp"

namespace nbodymark {
namespace {

constexpr const char* kImportExamples = R"(
  nbodymark-report import slurm-4711.out > collectives.csv
  nbodymark-report import osu-2.log osu-64.log --ranks 2,64 > osu.csv
  nbodymark-report import all_reduce.log --operation allreduce > nccl.csv)";

}  // namespace

ExitCode run_import(Arguments arguments, Messages& messages) {
  ReportLine line("import",
                  "Converts IMB, nccl-tests and OSU logs to the collective CSV, and prints it.",
                  kImportExamples);
  line.add_log_flags();
  if (!line.read(arguments)) return ExitCode::ok;
  if (line.output.format == Format::text) line.output.format = Format::csv;
  line.selection.keeps_files_apart = true;
  return line.show(import_document(load(line.selection, columns_to_import(), messages), messages),
                   messages);
}

}  // namespace nbodymark
