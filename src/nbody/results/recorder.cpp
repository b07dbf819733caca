#include "src/nbody/results/recorder.hpp"

#include "src/nbody/results/rows.hpp"

namespace nbodymark {

TrialRecorder::TrialRecorder(Session& session, const NbodyOptions& options,
                             const BodySource& source)
    : session_(session), options_(options), source_(source), earlier_(options) {}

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
                           std::vector<CopyResult>& results) {
  const OpenCase& opened = cases_.at(case_number);
  check_copies_agree(opened.shape, opened.blank_rows, results, tallies_);
  for (std::size_t copy = 0; copy < results.size(); ++copy) {
    CopyResult& result = results[copy];
    agreements_[copy].check(opened.shape, opened.earlier[copy], result, tallies_);
    for (const std::string& fault : result.faults) {
      session_.report_wrong(fmt::format("wrong result in trial {} of {}: {}", trial,
                                        opened.shape.describe(opened.blank_rows[copy].copy),
                                        fault));
    }
    if (opened.earlier[copy].trials.contains(trial)) continue;

    NbodyRow& row = rows_[case_number].copies[copy].emplace_back(opened.blank_rows[copy]);
    row.trial = trial;
    add_results(session_.job, options_, result, row);
    session_.append(row);
  }
}

void TrialRecorder::print_summary() const {
  const std::string file = options_.session.output.value().string();
  if (resumed_trials_ > 0)
    print_note(fmt::format("{} trial(s) are already in {}", resumed_trials_, file));
  const std::string summary = format_summary(rows_, tallies_);
  if (!summary.empty())
    print_now(
        fmt::format("{}Rows appended to {} as run {}.\n", summary, file, session_.record.run_id));
}

}  // namespace nbodymark
