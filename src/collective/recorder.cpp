#include "src/collective/recorder.hpp"

#include <utility>

#include "nbodymark/schema/result_files.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/collective/rows.hpp"

namespace nbodymark {

Recorder::Recorder(const Job& job, const SweepOptions& options, const RunRecord& record,
                   Launch launch)
    : job_(job),
      options_(options),
      run_id_(record.run_id),
      printer_(options.tensor_file
                   ? make_step_printer(options)
                   : (options.format == Format::imb ? make_imb_printer : make_nccl_printer)(
                         options, std::move(launch))) {
  if (options.output) csv_ = open_result_files(*options.output, collective_csv_header(), record);
}

void Recorder::begin_sweep(std::span<const Series> plan, std::uint64_t trial) {
  trial_ = trial;
  print_now(printer_->begin_sweep(plan));
}

void Recorder::begin_series(const Series& series) {
  measurements_ = 0;
  late_seconds_.clear();
  print_now(printer_->begin_series(series));
}

void Recorder::add(const Series& series, std::span<const CallResult> placements) {
  print_now(printer_->row(series, placements));
  for (const CallResult& result : placements) {
    ++measurements_;
    if (result.late) late_seconds_[result.late->process].push_back(result.late->seconds);
    if (result.wrong() > 0U) report_wrong(series, result);
    if (csv_) csv_->append(csv_line(row_for(series, result)));
  }
}

void Recorder::end_series(const Series& series, const Series* next) {
  print_now(printer_->end_series(series, next));
  for (const std::size_t elements : series.too_large) {
    CollectiveRow row = row_for(series, elements);
    row.status = "out-of-memory";
    if (csv_) csv_->append(csv_line(row));
  }
  for (const auto& [process, seconds] : late_seconds_) {
    print_warning(fmt::format(
        "{} arrives late at {} on {} ranks, by {:.0f} us, in {} of {} measurements; the "
        "long times are the others' wait for it",
        job_.describe(process), series.operation->imb_name, series.ranks, 1e6 * median(seconds),
        seconds.size(), measurements_));
  }
}

CollectiveRow Recorder::row_for(const Series& series, std::size_t elements) const {
  CollectiveRow row = blank_row(options_, series, elements);
  row.hosts = job_.hosts_of_first(series.processes);
  row.trial = trial_;
  row.run_id = run_id_;
  return row;
}

CollectiveRow Recorder::row_for(const Series& series, const CallResult& result) const {
  CollectiveRow row = row_for(series, result.block_elements);
  row.in_place = result.in_place;
  add_results(series, result.times, result.wrong(), row);
  if (result.late) {
    row.late_rank = result.late->process * options_.gpus;
    row.late_host = job_.host_names[result.late->process];
  }
  return row;
}

void Recorder::report_wrong(const Series& series, const CallResult& result) const {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> named;
  std::size_t ranks = 0;
  for (int rank = 0; rank < series.ranks; ++rank) {
    if (result.wrong_by_rank[rank] == 0 || ++ranks > kMostNamed) continue;
    named.push_back(fmt::format("{} element(s) at rank {} on {}", result.wrong_by_rank[rank], rank,
                                job_.host_names[rank / options_.gpus]));
  }
  if (ranks > kMostNamed)
    named.push_back(fmt::format("and more at {} other ranks", ranks - kMostNamed));
  print_error(fmt::format("wrong data from {} ({}{}) on {} ranks: {}",
                          describe_call(options_, series, result.block_elements), series.type.name,
                          result.in_place ? ", in place" : "", series.ranks, join(named, ", ")));
}

}  // namespace nbodymark
