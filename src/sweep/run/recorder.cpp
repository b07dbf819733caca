#include "src/sweep/run/recorder.hpp"

#include <numeric>
#include <set>
#include <utility>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/sweep/run/rows.hpp"

namespace nbodymark {

Recorder::Recorder(Session& session, const RunDescription& run, std::unique_ptr<Table> table)
    : session_(session), job_(session.job), run_(run), table_(std::move(table)) {}

void Recorder::begin_sweep(std::span<const Series> plan) {
  session_.print(table_->begin_sweep(plan));
}

void Recorder::begin_series(const Series& series) {
  measurements_ = 0;
  late_seconds_.clear();
  session_.print(table_->begin_series(series));
}

void Recorder::add(const Series& series, std::span<const CallResult> placements,
                   std::uint64_t trial) {
  trial_ = trial;
  session_.print(table_->row(series, placements));
  for (const CallResult& result : placements) {
    ++measurements_;
    if (result.wrong() > 0U) report_wrong(series, result);
    if (result.late)
      late_seconds_[run_.order[result.late->process]].push_back(result.late->seconds);
    if (series.groups == 1 || !series.reports_each_group) {
      append(series, result, {});
      continue;
    }
    for (int group = 0; group < series.groups; ++group) append(series, result, group);
  }
}

void Recorder::append(const Series& series, const CallResult& result, std::optional<int> group) {
  CollectiveRow row = row_for(series, result.size, group);
  row.in_place = result.in_place;
  const GroupResult& own = group ? result.by_group[*group] : result;
  std::optional<std::uint64_t> wrong = result.wrong();
  if (wrong && group) {
    const auto first = result.wrong_by_rank.begin() + std::ptrdiff_t{*group} * series.ranks;
    wrong = std::accumulate(first, first + series.ranks, std::uint64_t{0});
  }
  add_results(series, own.times, wrong, row);
  if (own.overlap && own.overlap->is_resolved) row.overlap_percent = own.overlap->percent;
  if (result.late) {
    const int process = run_.order[result.late->process];
    row.late_rank = process * series.local_ranks();
    row.late_host = job_.host_names[process];
  }
  session_.append(row);
}

void Recorder::end_series(const Series& series, const Series* next) {
  session_.print(table_->end_series(series, next));
  for (const std::string& failure : std::exchange(table_->failures, {}))
    session_.report_wrong(failure);
  for (const Size& size : series.too_large) {
    CollectiveRow row = row_for(series, size);
    row.status = Status::out_of_memory;
    session_.append(row);
  }
  for (const auto& [process, seconds] : late_seconds_) {
    print_warning(
        fmt::format("{} arrives late at {} on {} ranks, by {:.0f} us, in {} of {} measurements; "
                    "the other ranks wait for it, which lengthens their times",
                    job_.describe(process), series.operation->imb_name, series.ranks,
                    1e6 * median(seconds), seconds.size(), measurements_));
  }
}

CollectiveRow Recorder::row_for(const Series& series, const Size& size,
                                std::optional<int> group) const {
  CollectiveRow row = blank_row(run_.transport, series, size, group);
  std::set<int> hosts;
  for (const int process :
       std::span(run_.order)
           .subspan(static_cast<std::size_t>(group.value_or(0)) * series.processes,
                    group ? series.processes : series.all_processes()))
    hosts.insert(job_.host_leaders[process]);
  row.hosts = static_cast<int>(hosts.size());
  row.trial = trial_;
  return row;
}

void Recorder::report_wrong(const Series& series, const CallResult& result) const {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> named;
  std::size_t ranks = 0;
  for (int rank = 0; rank < series.groups * series.ranks; ++rank) {
    if (result.wrong_by_rank[rank] == 0 || ++ranks > kMostNamed) continue;
    const int process = run_.order[rank / series.local_ranks()];
    named.push_back(fmt::format(
        "{} at rank {} on {}", counted(result.wrong_by_rank[rank], "element"),
        process * series.local_ranks() + rank % series.local_ranks(), job_.host_names[process]));
  }
  if (ranks > kMostNamed)
    named.push_back(fmt::format("and more at {} other ranks", ranks - kMostNamed));
  session_.report_wrong(fmt::format(
      "wrong data from {} ({}{}) on {} ranks: {}", describe_call(series, result.size),
      series.type.name, result.in_place ? ", in place" : "", series.ranks, join(named, ", ")));
}

}  // namespace nbodymark
