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

MissingTrials TrialRecorder::open_case(const Case& shape, const std::vector<NbodyRow>& blank_rows) {
  MissingTrials missing{cases_.size(), std::string(options_.trials, 'n')};
  OpenCase& opened = cases_.emplace_back(OpenCase{shape, blank_rows});
  rows_.push_back({shape.describe(), CopyRows(blank_rows.size())});
  for (const NbodyRow& blank : blank_rows) {
    const EarlierTrials& earlier = opened.earlier.emplace_back(earlier_.of(blank));
    for (std::uint64_t trial = 1; trial <= options_.trials; ++trial) {
      if (earlier.trials.contains(trial)) {
        ++resumed_trials_;
      } else {
        missing.trials[trial - 1] = 'y';
      }
    }
    std::ranges::copy(earlier.timings, std::back_inserter(rows_.back().resumed));
    if (earlier.steps > 0) missing.steps = earlier.steps;
    const std::size_t copy = opened.earlier.size() - 1;
    for (const EarlierRow* row : earlier.comparable) {
      const TrialHash hash = hash_of(missing.case_number, copy, row->state_hash);
      if (!row->is_wrong) agreement_of(missing.case_number).add_earlier(hash);
      has_earlier_tie_ |= row->is_wrong;
      voters_.push_back({hash, row->trial, row->is_wrong, row});
    }
    if (earlier.any_wrong) {
      session_.report_wrong(
          fmt::format("an earlier trial of {} is wrong", shape.describe(blank.copy)));
    }
  }
  return missing;
}

void TrialRecorder::record(std::size_t case_number, std::uint64_t trial,
                           std::vector<CopyResult> results,
                           const std::function<bool(const NbodyRow&)>& is_kept) {
  const OpenCase& opened = cases_.at(case_number);
  std::size_t next_voter = voters_.size();
  for (std::size_t copy = 0; copy < results.size(); ++copy) {
    const CopyResult& result = results[copy];
    report(case_number, copy, trial, result.faults);
    if (result.is_absent || !result.faults.empty()) continue;
    voters_.push_back(
        {hash_of(case_number, copy, format_hash(result.measurement.state_hash)), trial});
    agreement_of(case_number).vote(voters_.back().hash, opened.shape, result.preparation, tallies_);
  }
  std::vector<NbodyRow> added;
  for (std::size_t copy = 0; copy < results.size(); ++copy) {
    CopyResult& result = results[copy];
    if (result.is_absent) continue;
    Voter* voter = result.faults.empty() ? &voters_[next_voter++] : nullptr;
    if (voter != nullptr) {
      result.faults = lost_votes(*voter);
      voter->is_wrong = !result.faults.empty();
    }
    NbodyRow row = opened.blank_rows[copy];
    row.trial = trial;
    add_results(session_.job, options_, result, row);
    if (opened.earlier[copy].trials.contains(trial) ||
        (is_kept && !is_kept(row) && !row.is_wrong()))
      continue;
    session_.stamped(row);
    std::vector<NbodyRow>& rows = rows_[case_number].copies[copy];
    if (voter != nullptr) voter->row = rows.size();
    added.push_back(rows.emplace_back(row));
  }
  session_.append(ResultKind::nbody, std::move(added));
  last_is_right_ = results.front().faults.empty();
  if (has_earlier_tie_ || !agreement_of(case_number).is_unanimous()) correct_rows();
}

TrialHash TrialRecorder::hash_of(std::size_t case_number, std::size_t copy,
                                 std::string text) const {
  const OpenCase& opened = cases_[case_number];
  const NbodyRow& row = opened.blank_rows[copy];
  return {case_number, copy,
          opened.shape.kernel == ForceKernel::exact
              ? ""
              : fmt::format("{} {} {} {}", row.device, row.isa, row.cpu_threads, row.variant),
          std::move(text)};
}

Agreement& TrialRecorder::agreement_of(std::size_t case_number) {
  const Case& shape = cases_[case_number].shape;
  return agreements_[{shape.bodies, shape.precision}];
}

std::vector<std::string> TrialRecorder::lost_votes(const Voter& voter) {
  const Agreement& agreement = agreement_of(voter.hash.case_number);
  std::vector<std::string> faults = agreement.state_faults(voter.hash);
  if (voter.earlier != nullptr) return faults;
  if (const auto fault = agreement.checksum_fault(voter.hash)) faults.push_back(*fault);
  return faults;
}

void TrialRecorder::correct_rows() {
  std::map<std::string, bool> changed;
  for (Voter& voter : voters_) {
    if (!voter.is_wrong && agreement_of(voter.hash.case_number).is_unanimous()) continue;
    const bool is_wrong = !lost_votes(voter).empty();
    if (std::exchange(voter.is_wrong, is_wrong) == is_wrong) continue;
    if (voter.earlier != nullptr) changed[voter.earlier->identity] = is_wrong;
    if (!voter.row) continue;
    NbodyRow& row = rows_[voter.hash.case_number].copies[voter.hash.copy][*voter.row];
    row.status = ok_if(!is_wrong);
    changed[row_identity(cells_of(row))] = is_wrong;
  }
  correct_statuses(session_, changed);
}

void TrialRecorder::close_batch() {
  correct_rows();  // --resume may have found rows that disagree, and nothing to run
  for (const Voter& voter : voters_) {
    if (voter.is_wrong && (voter.earlier == nullptr || !voter.earlier->is_wrong))
      report(voter.hash.case_number, voter.hash.copy, voter.trial, lost_votes(voter));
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
    print_note(
        fmt::format("{} already in {}", counted(resumed_trials_, "trial is", "trials are"), file));
  const auto [summary, has_findings] = format_summary(rows_, tallies_);
  if (has_findings) session_.fail_verdict();
  std::string study = options_.scalings.empty() ? "" : format_study(rows_);
  if (!study.empty() && resumed_trials_ > 0)
    study +=
        "The study above counts the earlier trials too. The cases below have only the new ones.\n";
  if (!summary.empty())
    session_.print(fmt::format("{}{}{}Rows appended to {} as run {}.\n", study, summary, placement,
                               file, session_.record.run_id));
}

}  // namespace nbodymark
