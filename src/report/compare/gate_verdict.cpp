#include <algorithm>
#include <map>
#include <set>

#include "nbodymark/results/setups.hpp"
#include "src/report/compare/gate.hpp"
#include "src/report/compare/sections.hpp"

namespace nbodymark {
namespace {

/// A run's record, and the cells of its rows in that pair that say where and how it ran.
Setup setup_in(const Results& results, const CasePair& pair, std::size_t run) {
  Setup setup = results.runs[run].setup;
  for (const ResultCase* item : {pair.base, pair.other}) {
    const auto row =
        std::ranges::find(item->rows, run, [&](RowIndex own) { return results.run_of(own); });
    if (row == item->rows.end()) continue;
    for (const char* column : {"label", "transport", "hosts", "device", "isa", "variant"})
      setup[column] = results[column].text(*row);
  }
  return setup;
}

/// What all the bad runs have, and the last good one has not.
std::string what_changed(const Results& results, const CasePair& pair, const GateFinding& found) {
  const bool has_records =
      results.runs[found.last_good_run].record && results.runs[found.bad_runs.front()].record;
  Setup before = setup_in(results, pair, found.last_good_run);
  std::vector<Setup> after;
  for (const std::size_t run : found.bad_runs) {
    if (run == found.bad_runs.front() || results.runs[run].record)
      after.push_back(setup_in(results, pair, run));
  }
  for (const auto& [name, value] : after.front()) before.try_emplace(name);
  Cells changes;
  for (const auto& [name, old] : before) {
    std::set<std::string> values;
    for (Setup& setup : after) values.insert(setup[name]);
    if (!values.contains(old) && (has_records || !results[name].empty()))
      changes.push_back(
          fmt::format("{} went from {} to {}", name, alternatives({old}), alternatives(values)));
  }
  if (!changes.empty()) return "At that run, " + join(changes, "; ") + '.';
  return has_records ? "The run records show no change at that run."
                     : "That run or the one before has no record to show what changed.";
}

/// A line for each of the first few runs at which cases began to fail, those with most cases first.
Cells since_when(const JudgedPairs& judged, const Gate& gate) {
  constexpr std::size_t kMostLines = 3;
  const Results& results = judged.cases.results;
  std::map<std::pair<std::size_t, bool>, Places> by_first_run;
  for (std::size_t at = 0; at < gate.findings.size(); ++at) {
    const GateFinding& found = gate.findings[at];
    if (found.fails()) by_first_run[{found.bad_runs.front(), found.is_slow}].push_back(at);
  }
  Cells lines;
  while (!by_first_run.empty() && lines.size() < kMostLines) {
    const auto largest = std::ranges::max_element(
        by_first_run, {}, [](const auto& one) { return one.second.size(); });
    const Places& places = largest->second;
    const GateFinding& found = gate.findings[places.front()];
    lines.push_back(fmt::format(
        "{} {} since run {}, {} in all. {}", counted(places.size(), "case has", "cases have"),
        found.is_slow ? "been slow" : "had a different checksum",
        results.runs[found.bad_runs.front()].id, counted(found.bad_runs.size(), "run"),
        what_changed(results, judged.pairs[places.front()], found)));
    by_first_run.erase(largest);
  }
  return lines;
}

/// The failures that belong to no one case.
Cells failures_of_files(const JudgedPairs& judged, const std::vector<IncompleteRun>& incomplete) {
  Cells failures;
  for (const std::string& side : judged.idle_sides) {
    const bool is_stale = std::ranges::any_of(
        judged.cases.results.files,
        [&](const ResultFile& file) { return file.side == side && file.has_nothing_new; });
    failures.push_back(is_stale
                           ? side + " contains no new results, so the benchmark may not have run"
                           : nothing_compared({side}));
  }
  std::set<std::string> files;
  for (const IncompleteRun& run : incomplete) {
    if (run.cell(judged.by.name) != judged.sides.front()) files.insert(run.file->path);
  }
  if (!files.empty())
    failures.push_back("a run did not finish in " + join({files.begin(), files.end()}, ", "));
  return failures;
}

std::vector<TestCase> tests_of(const JudgedPairs& judged, const Gate& gate) {
  std::map<const ResultCase*, Cells> failures;
  for (std::size_t at = 0; at < judged.pairs.size(); ++at) {
    const GateFinding& found = gate.findings[at];
    Cells& own = failures[judged.pairs[at].other];
    if (found.is_slow) {
      own.push_back(fmt::format("{:.2f}x slower than the baseline, since run {}",
                                1 / judged.verdicts[at].speedup,
                                judged.cases.results.runs[found.bad_runs.front()].id));
    }
    if (found.has_other_checksum) own.emplace_back("the checksum has changed");
  }
  for (const ResultCase* item : gate.broken)
    failures[item].emplace_back("rows are wrong or failed");
  for (const ResultCase* item : gate.outdated)
    failures[item].emplace_back("a later run of the history is slow");
  for (const ResultCase* item : gate.missing) failures[item].emplace_back("it has no new rows");
  std::vector<TestCase> tests;
  for (const auto& [item, own] : failures) {
    // A test keeps its name from night to night, whatever the night's file is called.
    const bool names_side = judged.sides.size() > 2;
    tests.push_back({judged.cases.describe(*item, names_side ? Names() : Names{judged.by.name}),
                     join(own, "; ")});
  }
  return tests;
}

}  // namespace

void add_gate_verdict(const JudgedPairs& judged, const Gate& gate, const ComparisonOptions& options,
                      const std::vector<IncompleteRun>& incomplete, const Output& output,
                      Document& document, Messages& messages) {
  const double percent = options.fail_above_percent.value();
  Cells failures;
  const auto add = [&](std::size_t count, const char* one, const char* several,
                       const std::string& rest) {
    if (count > 0) failures.push_back(counted(count, one, several) + rest);
  };
  const auto slow = std::ranges::count_if(gate.findings, &GateFinding::is_slow);
  const auto changed = std::ranges::count_if(gate.findings, &GateFinding::has_other_checksum);
  add(slow, "case is", "cases are", fmt::format(" more than {}% slower", percent));
  add(changed, "case has", "cases have", " a different checksum from the baseline");
  add(gate.broken.size(), "new case has", "new cases have", " rows that are wrong or failed");
  add(gate.outdated.size(), "new case is", "new cases are",
      " older than a slow run of the history");
  if (judged.idle_sides.empty())
    add(gate.missing.size(), "case of the baseline has", "cases of the baseline have",
        " no new rows");
  std::ranges::move(failures_of_files(judged, incomplete), std::back_inserter(failures));
  for (const std::string& failure : failures) messages.fail("{}", failure);

  document.passed = failures.empty();
  Cells lines{
      failures.empty()
          ? fmt::format(
                "PASS: no case is more than {}% slower than its baseline, beyond the noise.",
                percent)
          : "FAIL: " + join(failures, "; ") + '.'};
  if (options.judged_runs > 1)
    lines.push_back(
        fmt::format("Each case is judged by the best of its last {} runs.", options.judged_runs));
  std::ranges::move(document.headline, std::back_inserter(lines));
  std::ranges::move(since_when(judged, gate), std::back_inserter(lines));
  std::size_t blind = 0;
  for (std::size_t at = 0; at < judged.pairs.size(); ++at) {
    const double ratio = gate.findings[at].limit / judged.verdicts[at].base_median;
    blind += std::max(ratio, 1 / ratio) > std::pow(1 + percent / 100, 2) + kSameWithin &&
                     !judged.is_empty_message(at)
                 ? 1
                 : 0;
  }
  if (blind > 0)
    lines.push_back(
        fmt::format("The history of {} is so noisy that a slowdown of over {}% would pass; see the "
                    "column limit.",
                    counted(blind, "case"), 2 * percent));
  if (slow + changed > 0 || (!gate.missing.empty() && judged.idle_sides.empty())) {
    lines.push_back(fmt::format(
        "If that is intended, add this run to the history and run nbodymark-report accept{}.",
        gate.missing.empty() ? "" : ", or give --allow-missing"));
  }
  document.headline = std::move(lines);
  if (output.format == Format::junit) document.tests = tests_of(judged, gate);
}

}  // namespace nbodymark
