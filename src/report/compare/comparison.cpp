#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "nbodymark/diagnose/health_metrics.hpp"
#include "src/report/compare/sections.hpp"
#include "src/report/compare/timeline.hpp"

namespace nbodymark {
namespace {

/// Past this many rows, the text shows only the first few of a table.
constexpr std::size_t kMostForPeople = 5000;
constexpr std::size_t kFewRows = 20;

void warn_of_weak_bases(const JudgedPairs& judged, bool is_gate, Messages& messages) {
  const auto count = [&](Basis basis) {
    return std::ranges::count(judged.verdicts, basis, &Verdict::basis);
  };
  const std::size_t needed = samples_needed(judged.pairs.size());
  if (count(Basis::trials) > 0) {
    messages.warn(
        "the test of {} is on trials, which are correlated within a run; {} runs of each side "
        "would allow a test on runs",
        counted(count(Basis::trials), "case"), needed);
  }
  if (is_gate && count(Basis::ratio) > 0) {
    messages.warn("the baseline of {} has fewer than {} runs, so the ratio alone decides",
                  counted(count(Basis::ratio), "case"), kShortestHistory);
  } else if (count(Basis::ratio) > 0) {
    messages.warn(
        "there are too few samples for any test in {}, so the ratio alone decides; a test needs {} "
        "on each side",
        counted(count(Basis::ratio), "case"), needed);
  }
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

Section pair_table(const JudgedPairs& judged, const Gate* gate, bool is_overview) {
  Places listed(judged.pairs.size());
  std::iota(listed.begin(), listed.end(), 0);
  std::string title = "Each case; a speedup above 1 means that the new side is better";
  if (is_overview && listed.size() > (gate != nullptr ? kFewRows : kMostForPeople)) {
    std::ranges::partial_sort(listed, listed.begin() + kFewRows, {}, [&](std::size_t at) {
      const bool fails = gate != nullptr && gate->findings[at].fails();
      return std::pair(!fails, -std::abs(std::log(judged.verdicts[at].speedup)));
    });
    title =
        fmt::format("The {} of {} cases that changed most; --csv has all", kFewRows, listed.size());
    listed.resize(kFewRows);
    std::ranges::sort(listed);
  }
  // clang-format off
  std::vector<Heading> headings = after_sides({
      {"base_median", kMetricUnit}, {"new_median", kMetricUnit}, {"speedup", kTimes},
      {"low", kTimes}, {"high", kTimes}, {"p"}, {"basis", "", Display::caption}, {"verdict"},
      {"best"}, {"launches_needed", "a side"}});
  // clang-format on
  headings.insert(headings.begin(), metric_heading());
  if (gate != nullptr)
    headings.insert(headings.end(), {{"limit", kMetricUnit}, {"fails"}, {"since"}});
  CaseTable table(judged.cases, "cases", title, headings);
  constexpr std::array kBases{"launches", "history", "trials", "ratio"};
  constexpr std::array kChanges{"faster", "slower", "same", "cannot tell"};
  for (const std::size_t at : listed) {
    const ResultCase* base = judged.pairs[at].base;
    const ResultCase* other = judged.pairs[at].other;
    const Verdict& verdict = judged.verdicts[at];
    const auto& interval = verdict.interval;
    std::vector<TableCell> cells{base->column->name,
                                 judged.side_of(base),
                                 judged.side_of(other),
                                 verdict.base_median,
                                 verdict.new_median,
                                 verdict.speedup,
                                 interval ? interval->low : Number(),
                                 interval ? interval->high : Number(),
                                 verdict.p,
                                 kBases.at(static_cast<std::size_t>(verdict.basis)),
                                 kChanges.at(static_cast<std::size_t>(verdict.change)),
                                 judged.side_of(judged.best_of(at)),
                                 verdict.runs_needed};
    if (gate != nullptr) {
      const GateFinding& found = gate->findings[at];
      cells.insert(
          cells.end(),
          {found.limit, found.has_other_checksum ? "checksum" : (found.is_slow ? "slow" : ""),
           found.fails() ? judged.cases.results.runs[found.bad_runs.front()].id : ""});
    }
    table.add(judged.named_case(at), {judged.by.name}, cells);
  }
  return table.finish();
}

Section unmatched_table(const JudgedPairs& judged, bool is_overview) {
  const bool is_cut = is_overview && judged.unmatched.size() > kMostForPeople;
  CaseTable table(
      judged.cases, "unmatched",
      is_cut ? "The first cases that are not compared; --table unmatched has all" : "Not compared",
      after_sides({{"why"}}));
  constexpr std::array kReasons{"only in base", "only in new", "no value above 0 in new",
                                "no value above 0 in base", "only the base has this setup"};
  for (const auto& [item, side, why] :
       std::span(judged.unmatched).first(is_cut ? kFewRows : judged.unmatched.size()))
    table.add(
        *item, {judged.by.name},
        {judged.sides.front(), judged.sides[side], kReasons.at(static_cast<std::size_t>(why))});
  return table.finish();
}

}  // namespace

std::string nothing_compared(const Cells& sides) {
  return fmt::format(
      "nothing in {} could be compared with the base; --ignore COLUMN lets cases differ in a "
      "column",
      join(sides, " or "));
}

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
  selection.is_for_gate = fail_above_percent.has_value();
}

WantedColumns ComparisonOptions::columns() const {
  WantedColumns wanted{{by}, {metric, "checksum"}};
  for (const HealthMetric& probed : kHealthMetrics) wanted.add(probed.column);
  return wanted;
}

Document comparison_document(const JudgedPairs& judged, const Output& output, Messages& messages,
                             const Gate* gate) {
  warn_of_weak_bases(judged, gate != nullptr, messages);
  Section differing = differences(judged);
  Document document{.headline = conclusion(judged, differing.table.size > 0)};
  document.sections.push_back(pair_table(judged, gate, output.is_overview()));
  document.sections.push_back(unmatched_table(judged, output.is_overview()));
  document.sections.push_back(means(judged));
  document.sections.push_back(std::move(differing));
  return document;
}

Document compare(const Results& results, const ComparisonOptions& options, const Output& output,
                 Messages& messages) {
  const std::vector<IncompleteRun> incomplete = incomplete_runs(results, messages);
  std::optional<Cases> cases(std::in_place, results, grouping_for(options));
  if (options.fail_above_percent) {
    if (const Grouping pooled = grouping_for_gate(*cases, options); pooled.pools_setups)
      cases.emplace(results, pooled);
  }
  cases->warn(messages);
  JudgedPairs judged(*cases, options);
  if (options.fail_above_percent) {
    const Gate gate(judged, options);
    Document document = comparison_document(judged, output, messages, &gate);
    add_gate_verdict(judged, gate, options, incomplete, output, document, messages);
    return document;
  }
  if (judged.pairs.empty()) {
    throw usage_error("{}\n{}", nothing_compared(judged.idle_sides),
                      print_document({.sections = {unmatched_table(judged, true)}}));
  }
  return comparison_document(judged, output, messages);
}

}  // namespace nbodymark
