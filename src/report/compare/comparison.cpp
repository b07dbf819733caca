#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "nbodymark/diagnose/health_metrics.hpp"
#include "src/report/compare/sections.hpp"

namespace nbodymark {
namespace {

/// Past this many rows, the text shows only the first few of a table.
constexpr std::size_t kMostForPeople = 5000;
constexpr std::size_t kFewRows = 20;

void warn_of_weak_bases(const JudgedPairs& judged, Messages& messages) {
  const auto count = [&](Basis basis) {
    return std::ranges::count(judged.verdicts, basis, &Verdict::basis);
  };
  const std::size_t needed = samples_needed(judged.pairs.size());
  if (count(Basis::trials) > 0) {
    messages.warn(
        "the test of {} is on trials, which are correlated within a run; {} runs a side would "
        "allow a test on runs",
        counted(count(Basis::trials), "case"), needed);
  }
  if (count(Basis::ratio) > 0) {
    messages.warn(
        "there are too few samples for any test in {}, so the ratio alone decides; a test needs {} "
        "a side",
        counted(count(Basis::ratio), "case"), needed);
  }
  if (const auto alike = std::ranges::count_if(judged.verdicts, &Verdict::is_on_like_runs);
      alike > 0)
    messages.note("the base of {} is only the runs that are most like the new side",
                  counted(alike, "case"));
  if (!judged.unmatched.empty())
    messages.warn("{} could not be compared; see the table unmatched",
                  counted(judged.unmatched.size(), "case"));
  std::set<std::string> differing;
  const Cases& cases = judged.cases;
  for (const DataColumn* key : cases.keys_without({judged.by.name, "label"})) {
    if (std::ranges::any_of(judged.pairs, [&](const CasePair& pair) {
          return key->code(cases.index(*pair.base)) != key->code(cases.index(*pair.other));
        }))
      differing.insert(key->name);
  }
  if (!differing.empty())
    messages.note("the sides also differ in {}", join({differing.begin(), differing.end()}, ", "));
}

Section pair_table(const JudgedPairs& judged, bool is_overview) {
  Places listed(judged.pairs.size());
  std::iota(listed.begin(), listed.end(), 0);
  std::string title = "Each case; a speedup above 1 means that the new side is better";
  if (is_overview && listed.size() > kMostForPeople) {
    std::ranges::partial_sort(listed, listed.begin() + kFewRows, {}, [&](std::size_t at) {
      return -std::abs(std::log(judged.verdicts[at].speedup));
    });
    title =
        fmt::format("The {} of {} cases that changed most; --csv has all", kFewRows, listed.size());
    listed.resize(kFewRows);
  }
  // clang-format off
  std::vector<Heading> headings = after_sides({
      {"base_median", kMetricUnit}, {"new_median", kMetricUnit}, {"speedup", kTimes},
      {"low", kTimes}, {"high", kTimes}, {"p"}, {"basis", "", Display::caption}, {"verdict"},
      {"best"}, {"launches_needed", "a side"}});
  // clang-format on
  headings.insert(headings.begin(), metric_heading());
  CaseTable table(judged.cases, "cases", title, headings);
  constexpr std::array kBases{"launches", "history", "trials", "ratio"};
  constexpr std::array kChanges{"faster", "slower", "same", "cannot tell"};
  for (const std::size_t at : listed) {
    const ResultCase* base = judged.pairs[at].base;
    const ResultCase* other = judged.pairs[at].other;
    const Verdict& verdict = judged.verdicts[at];
    const auto& interval = verdict.interval;
    table.add(*other, {judged.by.name},
              {base->column->name, judged.side_of(base), judged.side_of(other), verdict.base_median,
               verdict.new_median, verdict.speedup, interval ? interval->low : Number(),
               interval ? interval->high : Number(), verdict.p,
               kBases.at(static_cast<std::size_t>(verdict.basis)),
               kChanges.at(static_cast<std::size_t>(verdict.change)),
               judged.side_of(judged.best_beside(base)), verdict.runs_needed});
  }
  return table.finish();
}

Section unmatched_table(const JudgedPairs& judged, bool is_overview) {
  const bool is_cut = is_overview && judged.unmatched.size() > kMostForPeople;
  CaseTable table(
      judged.cases, "unmatched",
      is_cut ? "The first cases that are not compared; --table unmatched has all" : "Not compared",
      after_sides({{"why"}}));
  for (const auto& [item, side, why] :
       std::span(judged.unmatched).first(is_cut ? kFewRows : judged.unmatched.size()))
    table.add(*item, {judged.by.name}, {judged.sides.front(), judged.sides[side], why});
  return table.finish();
}

std::string nothing_compared(const JudgedPairs& judged) {
  return fmt::format(
      "nothing in {} could be compared with the base; --ignore COLUMN lets cases differ in a "
      "column",
      join(judged.idle_sides, " or "));
}

/// Puts the verdict at the head of the document.
void apply_gate(const JudgedPairs& judged, double limit_percent,
                const std::vector<IncompleteRun>& incomplete, Document& document,
                Messages& messages) {
  const auto is_over = [&](double speedup) { return 100 * (1 / speedup - 1) > limit_percent; };
  const auto fewest_runs = static_cast<double>(samples_needed(judged.pairs.size()));
  std::size_t regressions = 0;
  Places suspects;
  std::vector<double> runs_needed;
  for (std::size_t at = 0; at < judged.pairs.size(); ++at) {
    const Verdict& verdict = judged.verdicts[at];
    if (judged.is_empty_message(at) || !is_over(verdict.speedup)) continue;
    if (verdict.change == Change::slower && is_over(verdict.borne_out)) {
      ++regressions;
    } else {
      suspects.push_back(at);
      runs_needed.push_back(verdict.runs_needed.value_or(fewest_runs));
    }
  }
  if (!suspects.empty()) {
    messages.warn("{} over {}% slower, but this may be noise. Run each version {} times.",
                  counted(suspects.size(), "case looks", "cases look"), limit_percent,
                  std::ceil(median(runs_needed)));
  }
  Cells failures;
  if (regressions > 0)
    failures.push_back(fmt::format("{} more than {}% slower",
                                   counted(regressions, "case is", "cases are"), limit_percent));
  if (judged.broken > 0)
    failures.push_back(counted(judged.broken, "new case has", "new cases have") +
                       " rows that are wrong or failed");
  if (!judged.idle_sides.empty()) failures.push_back(nothing_compared(judged));
  std::set<std::string> files;
  for (const IncompleteRun& run : incomplete) {
    if (run.cell(judged.by.name) != judged.sides.front()) files.insert(run.file->path);
  }
  if (!files.empty())
    failures.push_back("a run did not finish in " + join({files.begin(), files.end()}, ", "));
  for (const std::string& failure : failures) messages.fail("{}", failure);

  document.passed = failures.empty();
  Cells lines = failures.empty() ? suspicions(judged, suspects) : Cells();
  lines.insert(lines.begin(),
               failures.empty() ? fmt::format("PASS: no case is shown to be more than {}% slower.",
                                              limit_percent)
                                : "FAIL: " + join(failures, "; ") + '.');
  if (judged.missing > 0)
    lines.push_back(fmt::format("There are no new rows to judge for {} of the base.",
                                counted(judged.missing, "case")));
  document.headline.insert(document.headline.begin(), lines.begin(), lines.end());
}

}  // namespace

std::vector<Heading> after_sides(std::vector<Heading> others) {
  others.insert(others.begin(), {{"base", "", Display::caption}, {"new", "", Display::caption}});
  return others;
}

void ComparisonOptions::choose_sides(Selection& selection) {
  Cells sides;
  const auto find_sides = [&](bool pools_folders) {
    selection.pools_folders = pools_folders;
    sides.clear();
    for (const std::string& file : selection.files) sides.push_back(selection.side_of(file));
    sides.erase(std::unique(sides.begin(), sides.end()), sides.end());
  };
  find_sides(by.empty() && !selection.folders.contains(base.value_or("")));
  if (sides.size() < 2) find_sides(false);
  if (by.empty() ? sides.size() < 2 : lower_case(by) != "file") return;
  by = "file";
  const auto named = std::ranges::find(sides, lower_case(base.value_or("")), lower_case);
  if (!base) {
    base = sides.front();
  } else if (named != sides.end() && std::ranges::count(sides, *base) == 0) {
    base = *named;
  }
  selection.keeps_files_apart = true;
  selection.base_side = *base;
}

WantedColumns ComparisonOptions::columns() const {
  WantedColumns wanted{{by}, {metric, "p50_us"}};
  for (const HealthMetric& probed : kHealthMetrics) wanted.add(probed.column);
  return wanted;
}

Document comparison_document(const JudgedPairs& judged, const Output& output, Messages& messages) {
  warn_of_weak_bases(judged, messages);
  Section differing = differences(judged);
  Document document{.headline = conclusion(judged, differing.table.size > 0)};
  document.sections.push_back(pair_table(judged, output.is_overview()));
  document.sections.push_back(unmatched_table(judged, output.is_overview()));
  document.sections.push_back(means(judged));
  document.sections.push_back(std::move(differing));
  return document;
}

Document compare(const Results& results, const ComparisonOptions& options, const Output& output,
                 Messages& messages) {
  const std::vector<IncompleteRun> incomplete = incomplete_runs(results, messages);
  const Cases cases(results, grouping_for(options));
  cases.warn(messages);
  const JudgedPairs judged(cases, options);
  if (judged.pairs.empty() && !options.fail_above_percent) {
    throw usage_error("{}\n{}", nothing_compared(judged),
                      print_document({.sections = {unmatched_table(judged, true)}}));
  }
  Document document = comparison_document(judged, output, messages);
  if (options.fail_above_percent)
    apply_gate(judged, *options.fail_above_percent, incomplete, document, messages);
  return document;
}

}  // namespace nbodymark
