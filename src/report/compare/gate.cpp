#include "src/report/compare/gate.hpp"

#include <algorithm>
#include <cmath>

#include "src/report/compare/baseline.hpp"
#include "src/report/compare/timeline.hpp"

namespace nbodymark {
namespace {

std::vector<RunMedian> above_zero(std::vector<RunMedian> runs) {
  std::erase_if(runs, [](const RunMedian& own) { return own.value <= 0; });
  return runs;
}

/// Finds the runs that have been bad without a break until the last one, which is.
void date_failure(std::vector<RunMedian> runs, const std::vector<RunMedian>& later,
                  const auto& is_bad, GateFinding& found) {
  runs.insert(runs.end(), later.begin(), later.end());
  auto first = runs.end() - 1;
  while (first - 1 != runs.begin() && is_bad(first[-1].value)) --first;
  found.last_good_run = first[-1].run;
  found.bad_runs.clear();
  for (; first != runs.end(); ++first) found.bad_runs.push_back(first->run);
}

/// A new row's checksum must be that of the baseline's first run, within any kernel's rounding, if
/// both integrated the same system.
void compare_checksums(const Cases& cases, const Timeline& timeline, const CasePair& pair,
                       GateFinding& found) {
  if (pair.base->kind != ResultKind::nbody) return;
  for (const char* key : {"N", "input", "integrator", "dt", "softening", "gravity"}) {
    if (cases.text(*pair.base, key) != cases.text(*pair.other, key)) return;
  }
  const DataColumn& checksums = cases.results["checksum"];
  const std::vector<RunMedian> runs =
      timeline.since_accepted(timeline.runs_of(pair.base->of(checksums)));
  if (runs.empty()) return;
  const bool is_double = cases.text(*pair.base, "precision") == "fp64" &&
                         cases.text(*pair.other, "precision") == "fp64";
  const auto differs = [&](double value) {
    return std::abs(value - runs.front().value) >
           (is_double ? 1e-8 : 1e-4) * std::abs(runs.front().value);
  };
  found.has_other_checksum = std::ranges::any_of(checksums.numbers(pair.other->rows), differs);
  if (found.has_other_checksum)
    date_failure(runs, timeline.runs_of(pair.other->of(checksums)), differs, found);
}

}  // namespace

Gate::Gate(JudgedPairs& judged, const ComparisonOptions& options) {
  const Timeline timeline(judged);
  std::vector<Verdict> verdicts;
  for (const CasePair& pair : judged.pairs) {
    const std::vector<RunMedian> runs =
        timeline.since_accepted(above_zero(timeline.runs_of(*pair.base)));
    std::vector<double> history(runs.size());
    std::ranges::transform(runs, history.begin(), &RunMedian::value);
    const Baseline baseline(history, pair.higher_is_better, options.fail_above_percent.value());
    const std::vector<RunMedian> later = above_zero(timeline.runs_of(*pair.other));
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
    compare_checksums(judged.cases, timeline, pair, found);
    found.is_slow = baseline.is_slow(best) && !judged.is_empty_message(findings.size() - 1);
    if (pair.other->wrong_rows == 0 &&
        (pair.other->failed_rows > 0 || !timeline.is_last(later.back().run, *pair.other)))
      broken.push_back(pair.other);
    const auto is_slow = [&](double value) {
      return baseline.is_slow(value) && !judged.is_empty_message(findings.size() - 1);
    };
    if (found.is_slow) {
      verdict.change = Change::slower;
      date_failure(runs, later, is_slow, found);
    } else if (options.by == "file" && timeline.is_before(later.back().run, runs.back().run) &&
               is_slow(runs.back().value)) {
      outdated.push_back(pair.other);
    }
  }
  judged.set_verdicts(std::move(verdicts));

  using Absence = JudgedPairs::Absence;
  for (const auto& [item, side, why] : judged.unmatched) {
    if (why == Absence::no_new_value && item->wrong_rows == 0) broken.push_back(item);
    if (why == Absence::only_in_base && !options.allows_missing && timeline.is_required(*item))
      missing.push_back(item);
  }
  for (const ResultCase& item : judged.cases.all) {
    if (item.wrong_rows > 0 && judged.side_of(&item) != judged.sides.front())
      broken.push_back(&item);
  }
}

}  // namespace nbodymark
