#include "src/nbody/ledger.hpp"

#include "nbodymark/schema/result_files.hpp"
#include "src/nbody/rows.hpp"

namespace nbodymark {

Ledger::Ledger(const Job& job, const NbodyOptions& options, const BodySource& source,
               const RunRecord& record)
    : job_(job),
      options_(options),
      source_(source),
      run_id_(record.run_id),
      earlier_(options),
      csv_(open_result_files(options.output, nbody_csv_header(), record)) {}

Ledger::Gaps Ledger::open_case(const Case& shape, const std::vector<Site>& sites) {
  OpenCase& opened = cases_.emplace_back(OpenCase{shape});
  rows_.push_back({shape.describe(), CopyRows(sites.size())});
  agreements_.resize(sites.size());

  Gaps gaps{std::string(options_.trials, 'n')};
  for (const Site& site : sites) {
    const NbodyRow& blank =
        opened.blank_rows.emplace_back(blank_row(options_, source_, shape, site));
    const EarlierTrials& earlier = opened.earlier.emplace_back(earlier_.of(blank));
    for (std::uint64_t trial = 1; trial <= options_.trials; ++trial) {
      if (earlier.trials.contains(trial)) {
        ++resumed_trials_;
      } else {
        gaps.trials[trial - 1] = 'y';
      }
    }
    if (earlier.steps > 0) gaps.steps = earlier.steps;
    if (earlier.any_wrong) {
      print_error(fmt::format("an earlier trial of {} is wrong", shape.describe(site.copy)));
      any_wrong_ = true;
    }
  }
  return gaps;
}

void Ledger::record(std::size_t case_number, std::uint64_t trial,
                    std::vector<CopyResult>& results) {
  const OpenCase& opened = cases_.at(case_number);
  check_copies_agree(opened.shape, opened.blank_rows, results, tallies_);
  for (std::size_t copy = 0; copy < results.size(); ++copy) {
    CopyResult& result = results[copy];
    agreements_[copy].check(opened.shape, opened.earlier[copy], result, tallies_);
    for (const std::string& fault : result.faults) {
      print_error(fmt::format("wrong result in trial {} of {}: {}", trial,
                              opened.shape.describe(opened.blank_rows[copy].copy), fault));
      any_wrong_ = true;
    }
    if (opened.earlier[copy].trials.contains(trial)) continue;

    NbodyRow& row = rows_[case_number].copies[copy].emplace_back(opened.blank_rows[copy]);
    row.trial = trial;
    row.run_id = run_id_;
    add_results(job_, options_, result, row);
    csv_.append(csv_line(row));
  }
}

void Ledger::print_summary() const {
  const std::string file = options_.output.string();
  if (resumed_trials_ > 0)
    print_note(fmt::format("{} trial(s) are already in {}", resumed_trials_, file));
  const std::string summary = format_summary(rows_, tallies_);
  if (!summary.empty()) fmt::print("{}Rows appended to {} as run {}.\n", summary, file, run_id_);
}

}  // namespace nbodymark
