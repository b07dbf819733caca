#include "src/sweep/run/recorder.hpp"

#include <utility>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/sweep/run/rows.hpp"

namespace nbodymark {

Recorder::Recorder(Session& session, std::string transport, std::unique_ptr<Table> table)
    : session_(session),
      job_(session.job),
      transport_(std::move(transport)),
      table_(std::move(table)) {}

void Recorder::begin_sweep(std::span<const Series> plan, std::uint64_t trial) {
  trial_ = trial;
  session_.print(table_->begin_sweep(plan));
}

void Recorder::begin_series(const Series& series) {
  measurements_ = 0;
  late_seconds_.clear();
  session_.print(table_->begin_series(series));
}

void Recorder::add(const Series& series, std::span<const CallResult> placements) {
  session_.print(table_->row(series, placements));
  for (const CallResult& result : placements) {
    ++measurements_;
    if (result.wrong() > 0U) report_wrong(series, result);
    CollectiveRow row = row_for(series, result.size);
    row.in_place = result.in_place;
    add_results(series, result.times, result.wrong(), row);
    if (result.late) {
      late_seconds_[result.late->process].push_back(result.late->seconds);
      row.late_rank = result.late->process * series.local_ranks();
      row.late_host = job_.host_names[result.late->process];
    }
    session_.append(row);
  }
}

void Recorder::end_series(const Series& series, const Series* next) {
  session_.print(table_->end_series(series, next));
  for (const Size& size : series.too_large) {
    CollectiveRow row = row_for(series, size);
    row.status = "out-of-memory";
    session_.append(row);
  }
  for (const auto& [process, seconds] : late_seconds_) {
    print_warning(fmt::format(
        "{} arrives late at {} on {} ranks, by {:.0f} us, in {} of {} measurements; the "
        "long times are the others' wait for it",
        job_.describe(process), series.operation->imb_name, series.ranks, 1e6 * median(seconds),
        seconds.size(), measurements_));
  }
}

CollectiveRow Recorder::row_for(const Series& series, const Size& size) const {
  CollectiveRow row = blank_row(transport_, series, size);
  row.hosts = job_.hosts_of_first(series.processes);
  row.trial = trial_;
  return row;
}

void Recorder::report_wrong(const Series& series, const CallResult& result) const {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> named;
  std::size_t ranks = 0;
  for (int rank = 0; rank < series.ranks; ++rank) {
    if (result.wrong_by_rank[rank] == 0 || ++ranks > kMostNamed) continue;
    named.push_back(fmt::format("{} element(s) at rank {} on {}", result.wrong_by_rank[rank], rank,
                                job_.host_names[rank / series.local_ranks()]));
  }
  if (ranks > kMostNamed)
    named.push_back(fmt::format("and more at {} other ranks", ranks - kMostNamed));
  session_.report_wrong(fmt::format(
      "wrong data from {} ({}{}) on {} ranks: {}", describe_call(series, result.size),
      series.type.name, result.in_place ? ", in place" : "", series.ranks, join(named, ", ")));
}

}  // namespace nbodymark
