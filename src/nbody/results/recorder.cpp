#include "src/nbody/results/recorder.hpp"

#include <algorithm>
#include <utility>

#include "src/nbody/results/rows.hpp"
#include "src/nbody/run/variants.hpp"

namespace nbodymark {

TrialRecorder::TrialRecorder(Session& session, const NbodyOptions& options,
                             const BodySource& source)
    : session_(session), options_(options), source_(source), earlier_(options) {}

void TrialRecorder::continue_earlier(Case& shape, const std::vector<Site>& sites) const {
  const EarlierRows::Row* latest = nullptr;
  Case earlier = shape;
  for (const auto& kernel : kKernels) {
    // The rows of a kernel that is named beside `auto` are that case's.
    if (!shape.admits(kernel.id) ||
        (shape.kernel_is_open && std::ranges::count(options_.kernels, kernel.id) > 0))
      continue;
    Case sought = shape;
    sought.kernel = kernel.id;
    for (const Site& site : sites) {
      const auto rows = earlier_.rows_like(blank_row(options_, source_, sought, site));
      if (rows.empty() || (latest != nullptr && latest->place > rows.back().place)) continue;
      latest = &rows.back();
      earlier = sought;
    }
  }
  if (latest == nullptr) return;
  shape = earlier;
  shape.kernel_is_open = false;
  take_variant(shape, latest->variant);
}

std::uint64_t TrialRecorder::missing_rows(const Case& shape, const std::vector<Site>& sites) const {
  std::uint64_t rows = 0;
  for (const Site& site : sites) {
    const auto held = earlier_.of(blank_row(options_, source_, shape, site)).trials;
    rows += options_.trials - std::distance(held.begin(), held.upper_bound(options_.trials));
  }
  return rows;
}

MissingTrials TrialRecorder::open_case(const Case& shape, const std::vector<Site>& sites) {
  OpenCase& opened = cases_.emplace_back(OpenCase{shape});
  rows_.push_back({shape.describe(), CopyRows(sites.size())});
  agreements_.resize(sites.size());

  MissingTrials missing{std::string(options_.trials, 'n')};
  for (const Site& site : sites) {
    const NbodyRow& blank =
        opened.blank_rows.emplace_back(blank_row(options_, source_, shape, site));
    const EarlierTrials& earlier = opened.earlier.emplace_back(earlier_.of(blank));
    for (std::uint64_t trial = 1; trial <= options_.trials; ++trial) {
      if (earlier.trials.contains(trial)) {
        ++resumed_trials_;
      } else {
        missing.trials[trial - 1] = 'y';
      }
    }
    if (earlier.steps > 0) missing.steps = earlier.steps;
    if (earlier.any_wrong) {
      session_.report_wrong(
          fmt::format("an earlier trial of {} is wrong", shape.describe(site.copy)));
    }
  }
  return missing;
}

void TrialRecorder::record(std::size_t case_number, std::uint64_t trial,
                           std::vector<CopyResult> results) {
  const OpenCase& opened = cases_.at(case_number);
  check_copies_agree(opened.shape, opened.blank_rows, results, tallies_);
  WaitingTrial& added = waiting_.emplace_back(
      WaitingTrial{case_number, trial, recorded_seconds_, std::move(results)});
  for (std::size_t copy = 0; copy < added.results.size(); ++copy) {
    report_faults(added, copy, 0);
    added.votes.push_back(
        agreements_[copy].vote(opened.shape, opened.earlier[copy], added.results[copy]));
  }
  recorded_seconds_ = stopwatch_.seconds();

  constexpr double kMostWaitingSeconds = 60;  // of work, which a job that is killed would lose
  while (!waiting_.empty() &&
         (recorded_seconds_ - waiting_.front().began_seconds > kMostWaitingSeconds ||
          std::ranges::none_of(waiting_.front().votes, Agreement::is_open)))
    write_oldest();
}

void TrialRecorder::close_group() {
  while (!waiting_.empty()) write_oldest();
  agreements_.clear();
}

void TrialRecorder::write_oldest() {
  WaitingTrial& oldest = waiting_.front();
  const OpenCase& opened = cases_[oldest.case_number];
  for (std::size_t copy = 0; copy < oldest.results.size(); ++copy) {
    CopyResult& result = oldest.results[copy];
    const std::size_t reported = result.faults.size();
    Agreement::judge(oldest.votes[copy], result, tallies_);
    report_faults(oldest, copy, reported);
    if (opened.earlier[copy].trials.contains(oldest.trial)) continue;

    NbodyRow& row = rows_[oldest.case_number].copies[copy].emplace_back(opened.blank_rows[copy]);
    row.trial = oldest.trial;
    add_results(session_.job, options_, result, row);
    session_.append(row);
  }
  last_is_right_ = oldest.results.front().faults.empty();
  waiting_.pop_front();
}

void TrialRecorder::report_faults(const WaitingTrial& waiting, std::size_t copy,
                                  std::size_t first) {
  const OpenCase& opened = cases_[waiting.case_number];
  for (const std::string& fault : std::span(waiting.results[copy].faults).subspan(first)) {
    session_.report_wrong(fmt::format("wrong result in trial {} of {}: {}", waiting.trial,
                                      opened.shape.describe(opened.blank_rows[copy].copy), fault));
  }
}

void TrialRecorder::print_summary(const std::string& placement) const {
  const std::string file = options_.session.output.value().string();
  if (resumed_trials_ > 0)
    print_note(fmt::format("{} trial(s) are already in {}", resumed_trials_, file));
  const std::string summary = format_summary(rows_, tallies_);
  if (!summary.empty())
    session_.print(fmt::format("{}{}Rows appended to {} as run {}.\n", summary, placement, file,
                               session_.record.run_id));
}

}  // namespace nbodymark
