#include "src/results/import/latency_log.hpp"

#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {

std::string mpi_type_name(std::string_view logged) {
  if (logged.starts_with("MPI_")) logged.remove_prefix(4);
  const std::string name = lower_case(logged.substr(0, logged.find('.')));
  return name == "int" ? "int32" : name;
}

LatencyLog::Run& LatencyLog::begin_run(const LogLine& line, Title title) {
  end_run();
  return run_.emplace(
      Run{.line = line.number,
          .title = title,
          .common = {.transport = "mpi", .timing = "barrier", .label = output_.line_above}});
}

LatencyTable& LatencyLog::begin_table(const LogLine& line, std::string_view operation) {
  end_table();
  // Tables pasted without their preamble are one run until some text comes between them.
  Run& run = !run_ || (run_->title != Title::imb && !output_.line_above.empty())
                 ? begin_run(line, Title::none)
                 : *run_;
  run.has_tables = true;
  LatencyTable& table = table_.emplace(LatencyTable{.line = line.number,
                                                    .common = run.common,
                                                    .moved_type = run.moved_type,
                                                    .reduced_type = run.reduced_type});
  table.common.operation = operation_name(operation);
  return table;
}

/// Rows that were picked from another run stand under a label, and share the headings above.
void LatencyLog::begin_labelled_block(const LogLine& line) {
  LatencyTable next = table_.value();
  next.line = line.number;
  next.rows.clear();
  next.faults.clear();
  next.common.ranks.reset();
  Run& run = begin_run(line, Title::none);
  run.has_tables = true;
  next.common.label = run.common.label;
  table_ = std::move(next);
}

void LatencyLog::end_table() {
  if (!table_) return;
  Run& run = run_.value();
  run.is_cut = table_->ends_torn ||
               (table_->rows.empty() && (table_->columns.empty() || table_->is_timed()));
  run.rows += table_->rows.size();
  table_->finish(output_, run.line);
  table_.reset();
}

void LatencyLog::end_run() {
  end_table();
  if (!run_) return;
  std::string fault;
  if (run_->title == Title::imb && !(run_->has_end && run_->has_tables))
    fault = run_->has_tables ? "this run of IMB is incomplete" : "this run of IMB has no rows";
  // OSU prints no last line, so only a torn row or the launcher tells.
  if (run_->title == Title::osu &&
      (run_->is_cut || run_->rows < run_->planned_rows || !run_->crash.empty()))
    fault = "this run of OSU is incomplete";
  if (!fault.empty()) {
    output_.warn(run_->line,
                 fault + (run_->crash.empty() ? "" : ": " + quote_for_message(run_->crash)));
    output_.has_incomplete_run = true;
  }
  run_.reset();
}

bool LatencyLog::take(const LogLine& line) {
  if (run_ && run_->crash.empty() && line.tells_of_a_crash()) run_->crash = trim(line.raw);
  if (line.words.empty()) return false;
  if (take_imb_fault(line) || take_osu_message(line)) return true;
  if (line.begins_with_number()) {
    if (!table_ || table_->columns.empty()) return take_imb_row_by_shape(line);
    if (!output_.line_above.empty() && run_.value().title != Title::imb &&
        table_->starts_again(line))
      begin_labelled_block(line);
    return table_.value().take_row(line, output_);
  }
  if (take_imb_heading(line) || take_osu_title(line) || take_osu_heading(line) ||
      take_imb_preamble(line))
    return true;
  if (!table_) return false;
  if (line.is_elision()) {
    output_.warn(line.number, "the log leaves out rows here");
    return true;
  }
  if (line.words.front() == "[" && !table_->rows.empty()) {
    if (!std::exchange(table_->has_extras, true))
      output_.warn(line.number, "skipped this table's lists of percentiles");
    return true;
  }
  if (table_->rows.empty()) return line.is_comment() && table_->columns.empty();
  // A launcher's message may stand between rows, but a heading or a fence ends them.
  if (line.is_comment()) end_table();
  return false;
}

}  // namespace nbodymark
