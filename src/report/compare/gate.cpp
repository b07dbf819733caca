#include "src/report/compare/gate.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/results/accepted.hpp"
#include "src/report/compare/baseline.hpp"

namespace nbodymark {
namespace {

struct RunMedian {
  std::size_t run;
  double value;
};

/// The runs of a history in the order of time, and where its baseline starts.
class Timeline {
 public:
  explicit Timeline(const JudgedPairs& judged)
      : results_(judged.cases.results), numbers_(results_.run_numbers()) {
    const ResultFile& first = results_.files.front();
    const auto accepted =
        accepted_run(results_, judged.by.name == "file" ? judged.sides.front() : first.side);
    if (accepted) start_ = numbers_[*accepted];
  }

  /// Those with a value above 0.
  [[nodiscard]] std::vector<RunMedian> runs_of(const Samples& samples) const {
    std::vector<RunMedian> runs;
    for (const auto& [run, value] : samples.medians_by_run()) {
      if (value > 0) runs.push_back({static_cast<std::size_t>(run), value});
    }
    std::ranges::sort(runs, {}, [&](const RunMedian& own) { return numbers_[own.run]; });
    return runs;
  }

  /// From the accepted run on or, for a case that it lacks, from the last one before it.
  [[nodiscard]] std::vector<RunMedian> since_accepted(const Samples& samples) const {
    std::vector<RunMedian> runs = runs_of(samples);
    const auto later = std::ranges::upper_bound(
        runs, start_, {}, [&](const RunMedian& own) { return numbers_[own.run]; });
    if (later != runs.begin()) runs.erase(runs.begin(), later - 1);
    return runs;
  }

  [[nodiscard]] std::size_t last_number(const ResultCase& item) const {
    std::size_t last = 0;
    for (const RowIndex row : item.all_rows())
      last = std::max(last, numbers_[results_.run_of(row)]);
    return last;
  }
  [[nodiscard]] bool is_current(const ResultCase& item) const {
    return last_number(item) >= start_;
  }
  [[nodiscard]] bool is_last(std::size_t run, const ResultCase& item) const {
    return numbers_[run] == last_number(item);
  }

 private:
  const Results& results_;
  std::vector<std::size_t> numbers_;
  std::size_t start_ = 0;
};

/// Whether a new row's checksum differs from that of the baseline's first run by more than any
/// kernel's rounding, although both integrated the same system.
bool has_other_checksum(const Cases& cases, const CasePair& pair, std::size_t first_run) {
  if (pair.base->kind != ResultKind::nbody) return false;
  for (const char* key : {"N", "input", "integrator", "dt", "softening", "gravity"}) {
    if (cases.text(*pair.base, key) != cases.text(*pair.other, key)) return false;
  }
  const bool is_double = cases.text(*pair.base, "precision") == "fp64" &&
                         cases.text(*pair.other, "precision") == "fp64";
  const DataColumn& checksums = cases.results["checksum"];
  Number expected;
  for (const auto& [run, value] : pair.base->of(checksums).medians_by_run()) {
    if (!expected || std::cmp_equal(run, first_run)) expected = value;
  }
  return expected && std::ranges::any_of(checksums.numbers(pair.other->rows), [&](double value) {
           return std::abs(value - *expected) > (is_double ? 1e-8 : 1e-4) * std::abs(*expected);
         });
}

}  // namespace

Gate::Gate(JudgedPairs& judged, const ComparisonOptions& options) {
  const Timeline timeline(judged);
  std::vector<Verdict> verdicts;
  for (const CasePair& pair : judged.pairs) {
    std::vector<RunMedian> runs = timeline.since_accepted(*pair.base);
    std::vector<double> history(runs.size());
    std::ranges::transform(runs, history.begin(), &RunMedian::value);
    const Baseline baseline(history, pair.higher_is_better, options.fail_above_percent.value());
    const std::vector<RunMedian> later = timeline.runs_of(*pair.other);
    const auto [least, most] = std::ranges::minmax(
        std::span(later).last(std::min<std::size_t>(options.judged_runs, later.size())), {},
        &RunMedian::value);
    const double best = (pair.higher_is_better ? most : least).value;

    Verdict& verdict = verdicts.emplace_back(Verdict{baseline.median(), best});
    verdict.speedup = pair.higher_is_better ? best / baseline.median() : baseline.median() / best;
    const double noise = baseline.sigma() > 0 ? std::exp(3 * baseline.sigma()) : 1 + kSameWithin;
    const Interval interval{verdict.speedup / noise, verdict.speedup * noise};
    verdict.change = change_within(interval, baseline.sigma() > 0 && pair.other->count > 1);
    if (baseline.sigma() > 0) {
      verdict.basis = Basis::history;
      verdict.interval = interval;
    }

    GateFinding& found = findings.emplace_back(GateFinding{baseline.limit()});
    found.has_other_checksum = has_other_checksum(judged.cases, pair, runs.front().run);
    found.is_slow = baseline.is_slow(best) && !judged.is_empty_message(findings.size() - 1);
    if (pair.other->wrong_rows == 0 &&
        (pair.other->failed_rows > 0 || !timeline.is_last(later.back().run, *pair.other)))
      broken.push_back(pair.other);
    if (!found.is_slow) continue;
    verdict.change = Change::slower;
    runs.insert(runs.end(), later.begin(), later.end());
    auto first_slow = runs.end() - 1;
    while (first_slow - 1 != runs.begin() && baseline.is_slow(first_slow[-1].value)) --first_slow;
    found.last_good_run = first_slow[-1].run;
    for (; first_slow != runs.end(); ++first_slow) found.slow_runs.push_back(first_slow->run);
  }
  judged.set_verdicts(std::move(verdicts));

  using Absence = JudgedPairs::Absence;
  for (const auto& [item, side, why] : judged.unmatched) {
    if (why == Absence::no_new_value && item->wrong_rows == 0) broken.push_back(item);
    if (why == Absence::only_in_base && !options.allows_missing && timeline.is_current(*item))
      missing.push_back(item);
  }
  for (const ResultCase& item : judged.cases.all) {
    if (item.wrong_rows > 0 && judged.side_of(&item) != judged.sides.front())
      broken.push_back(&item);
  }
}

}  // namespace nbodymark
