#include "src/nbody/results/recorder.hpp"

#include <algorithm>
#include <utility>

#include "src/nbody/results/corrections.hpp"
#include "src/nbody/results/rows.hpp"
#include "src/nbody/run/variants.hpp"

namespace nbodymark {

TrialRecorder::TrialRecorder(Session& session, const NbodyOptions& options,
                             const BodySource& source)
    : session_(session), options_(options), source_(source), earlier_(options) {}

void TrialRecorder::continue_earlier(Case& shape, const std::vector<Site>& sites) const {
  const EarlierRow* latest = nullptr;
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
    const std::size_t copy = opened.earlier.size() - 1;
    for (const EarlierRow* row : earlier.comparable) {
      if (!row->is_wrong) agreements_[copy].add_earlier(cases_.size() - 1, row->state_hash);
      has_earlier_tie_ |= row->is_wrong;
      voters_.push_back({cases_.size() - 1, copy, row->trial, row->state_hash, row->is_wrong, row});
    }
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
  for (std::size_t copy = 0; copy < results.size(); ++copy) {
    CopyResult& result = results[copy];
    report(case_number, copy, trial, result.faults);
    std::vector<NbodyRow>& rows = rows_[case_number].copies[copy];
    const bool is_new = !opened.earlier[copy].trials.contains(trial);
    if (result.faults.empty()) {
      agreements_[copy].vote(case_number, opened.shape, result, tallies_);
      Voter& voter = voters_.emplace_back(
          Voter{case_number, copy, trial, format_hash(result.measurement.state_hash)});
      result.faults = lost_votes(voter);
      voter.is_wrong = !result.faults.empty();
      if (is_new) voter.row = rows.size();
    }
    if (!is_new) continue;
    NbodyRow& row = rows.emplace_back(opened.blank_rows[copy]);
    row.trial = trial;
    add_results(session_.job, options_, result, row);
    session_.append(row);
  }
  last_is_right_ = results.front().faults.empty();
  if (has_earlier_tie_ || !std::ranges::all_of(agreements_, &Agreement::is_unanimous))
    correct_rows();
}

std::vector<std::string> TrialRecorder::lost_votes(const Voter& voter) const {
  const Agreement& agreement = agreements_[voter.copy];
  std::vector<std::string> faults = agreement.state_faults(voter.case_number, voter.state_hash);
  if (voter.earlier != nullptr) return faults;
  if (const auto fault = agreement.checksum_fault(voter.case_number)) faults.push_back(*fault);
  return faults;
}

void TrialRecorder::correct_rows() {
  std::map<std::string, bool> changed;
  for (Voter& voter : voters_) {
    if (!voter.is_wrong && agreements_[voter.copy].is_unanimous()) continue;
    const bool is_wrong = !lost_votes(voter).empty();
    if (std::exchange(voter.is_wrong, is_wrong) == is_wrong) continue;
    if (voter.earlier != nullptr) changed[voter.earlier->identity] = is_wrong;
    if (!voter.row) continue;
    NbodyRow& row = rows_[voter.case_number].copies[voter.copy][*voter.row];
    row.status = is_wrong ? "wrong" : "ok";
    changed[row_identity(row)] = is_wrong;
  }
  correct_statuses(session_, changed);
}

std::optional<std::string> TrialRecorder::agreed_hash(std::size_t case_number) const {
  return agreements_.at(0).agreed_hash(case_number);
}

void TrialRecorder::close_group() {
  correct_rows();  // --resume may have found rows that disagree, and nothing to run
  for (const Voter& voter : voters_) {
    if (voter.is_wrong && (voter.earlier == nullptr || !voter.earlier->is_wrong))
      report(voter.case_number, voter.copy, voter.trial, lost_votes(voter));
  }
  voters_.clear();
  agreements_.clear();
}

void TrialRecorder::report(std::size_t case_number, std::size_t copy, std::uint64_t trial,
                           const std::vector<std::string>& faults) const {
  const OpenCase& opened = cases_[case_number];
  for (const std::string& fault : faults) {
    session_.report_wrong(fmt::format("wrong result in trial {} of {}: {}", trial,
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
