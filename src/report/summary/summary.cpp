#include "nbodymark/report/summary.hpp"

#include <algorithm>

#include "nbodymark/report/verdict.hpp"
#include "nbodymark/results/load.hpp"
#include "nbodymark/results/profile.hpp"
#include "src/report/summary/sections.hpp"

namespace nbodymark {
namespace {

/// Returns false if no row is in the rule's scope.
bool apply_rule(const Rule& rule, const Cases& cases, const Scaling& scaling,
                std::vector<Outcome>& outcomes) {
  const std::string& column = rule.bound.column;
  const bool is_scaling = is_scaling_column(column);
  if (!is_scaling) cases.results.require_column(column);
  for (const ColumnFilter& filter : rule.scope) cases.results.require_column(filter.column);
  const RowFilter scope(cases.results, rule.scope);
  const DataColumn& bounded = cases.results[column];
  bool has_matched = false;
  for (const ResultCase& item : cases.all) {
    if (scope.passing(item.all_rows()).empty()) continue;
    Outcome& outcome = outcomes[cases.index(item)];
    outcome.is_judged = has_matched = true;
    const std::vector<double> values = bounded.numbers(scope.passing(item.rows));
    Number value = values.empty() ? Number() : median(values);
    if (is_scaling) value = scaling.value(item, column);
    if (!value) {
      outcome.misses.push_back(rule.text + " (no value)");
    } else if (!rule.bound.holds(*value)) {
      outcome.misses.push_back(fmt::format("{} (is {:.4g})", rule.text, *value));
    }
  }
  return has_matched;
}

/// A gate on `bytes=8,1024` must find both.
void fail_unmatched_values(const Results& results, const Filter& filter, Cells& failures) {
  for (const ColumnFilter& one : filter) {
    Cells unmatched;
    bool matches_with_commas = false;
    for (const Condition& condition : one.conditions) {
      if (condition.relation != "=" || one.conditions.size() == 1) continue;
      const Filter alone{{one.column, {condition}}};
      const bool matches = !RowFilter(results, alone).passing(results.selected).empty();
      const bool has_comma = condition.value.find(',') != std::string::npos;
      matches_with_commas = matches_with_commas || (matches && has_comma);
      if (!matches && !has_comma) unmatched.push_back(condition.value);
    }
    if (!unmatched.empty() && !matches_with_commas)
      failures.push_back(fmt::format("no row has {}={}", one.column, join(unmatched, ",")));
  }
}

/// Adds the reasons to fail.
std::vector<Outcome> judge_cases(const Rules& requirements, const Cases& cases,
                                 const Scaling& scaling, const CaseList& listed, Cells& failures) {
  if (requirements.empty()) return {};
  std::vector<Outcome> outcomes(cases.all.size());
  fail_unmatched_values(cases.results, cases.results.where, failures);
  for (const Rule& rule : requirements) {
    fail_unmatched_values(cases.results, rule.scope, failures);
    if (!apply_rule(rule, cases, scaling, outcomes))
      failures.push_back("no row matches the rule " + rule.text);
  }
  std::size_t missed = 0;
  for (const ResultCase* item : listed) {
    Outcome& outcome = outcomes[cases.index(*item)];
    if (outcome.is_judged && item->wrong_rows + item->failed_rows > 0)
      outcome.misses.emplace_back("has wrong or failed rows");
    missed += outcome.misses.empty() ? 0 : 1;
  }
  if (missed > 0)
    failures.push_back(fmt::format("a requirement is missed in {} of {}", missed,
                                   counted(cases.all.size(), "case")));
  return outcomes;
}

CaseList shown_cases(const Cases& cases, const Scaling& scaling, const Filter& shown) {
  CaseList listed = every_case(cases);
  std::erase_if(listed, [&](const ResultCase* item) {
    return !std::ranges::all_of(shown, [&](const ColumnFilter& filter) {
      return filter.passes(number_cell(scaling.value(*item, filter.column)));
    });
  });
  if (listed.empty() && !cases.all.empty()) throw usage_error("no case passes --where");
  return listed;
}

/// Of the cases of many hosts, only the first few that miss a requirement are worth a line.
Section first_misses(const Cases& cases, CaseList listed, const Scaling& scaling,
                     const std::vector<Outcome>& outcomes) {
  constexpr std::size_t kMostRows = 20;
  std::erase_if(
      listed, [&](const ResultCase* item) { return outcomes[cases.index(*item)].misses.empty(); });
  const std::size_t missed = listed.size();
  listed.resize(std::min(missed, kMostRows));
  Section section = case_table(cases, listed, scaling, outcomes);
  section.title = fmt::format("{} of the {} with a missed requirement; --csv has all",
                              listed.size(), counted(missed, "case"));
  return section;
}

void add_analyses(const Cases& cases, const std::optional<Diagnosis>& diagnosis,
                  const Output& output, std::vector<Section>& sections) {
  const auto wants = [&](std::string_view name) { return output.wants(name, Showing::in_order); };
  sections.push_back(wants("overtakes") ? crossovers(cases) : Section("overtakes", ""));
  sections.push_back(wants("fits") ? latency_fits(cases) : Section("fits", ""));
  sections.push_back(wants("outliers") ? outliers(cases, diagnosis) : Section("outliers", ""));
  std::optional<Cases> pooled;
  if (cases.keys.find("setup") != nullptr && lower_case(cases.grouping.by) != "setup") {
    Grouping grouping = cases.grouping;
    grouping.pools_setups = true;
    pooled.emplace(cases.results, grouping);
  }
  std::ranges::move(over_time(pooled ? *pooled : cases,
                              output.wants("history", Showing::on_request) ? SIZE_MAX : 0),
                    std::back_inserter(sections));
}

}  // namespace

WantedColumns SummaryOptions::columns() const {
  WantedColumns wanted = columns_to_diagnose(requirements);
  wanted.numbers.insert(
      wanted.numbers.end(),
      {metric, "t_max_us", "interactions_per_joule", "power_sys", "seconds", "seconds_per_step",
       "comm_seconds", "wait_seconds", "cores", "peak_gflops", "peak_fraction"});
  std::ranges::move(profile_columns(), std::back_inserter(wanted.numbers));
  wanted.texts.push_back(by);
  return wanted;
}

Cells keys_to_merge(const std::optional<Diagnosis>& diagnosis) {
  constexpr std::size_t kMostListed = 12;
  if (!diagnosis) return {};
  const bool is_few = diagnosis->hosts.size() <= kMostListed && !diagnosis->is_soak &&
                      std::ranges::all_of(diagnosis->distributions, [](const Distribution& spread) {
                        return !spread.heat.empty() || spread.members.size() <= kMostListed;
                      });
  if (is_few) return {};
  Cells keys{"copy", "host_a", "host_b", "host", "part"};
  if (diagnosis->is_soak) keys.emplace_back("input");
  return keys;
}

Document summarise(const Results& results, const SummaryOptions& options, const Output& output,
                   Messages& messages) {
  const bool is_gate = !options.requirements.empty();
  const bool is_incomplete = !incomplete_runs(results, messages).empty();
  const std::optional<Diagnosis> diagnosis = diagnose(results);
  const Cells merged = output.is_overview() ? keys_to_merge(diagnosis) : Cells();
  // A requirement holds of each host, and not of their median.
  const Cases cases(results, {options.metric, options.by, is_gate ? Cells() : merged});
  cases.warn(messages);
  warn_of_noise(cases, messages);
  const Scaling scaling(cases);
  const CaseList listed = shown_cases(cases, scaling, options.shown);
  Cells failures;
  const std::vector<Outcome> outcomes =
      judge_cases(options.requirements, cases, scaling, listed, failures);
  const bool has_findings = diagnosis && !diagnosis->findings.empty();
  if (is_gate && is_incomplete)
    failures.emplace_back(
        "the requirements cannot be met by a file without results, or with a run that may be "
        "incomplete");
  if (is_gate && has_findings) failures.emplace_back("a host or link is at fault");
  for (const std::string& failure : failures) messages.fail("{}", failure);

  Document document;
  if (is_gate && !merged.empty()) {
    document.sections.push_back(first_misses(cases, listed, scaling, outcomes));
  } else {
    document.sections.push_back(case_table(cases, listed, scaling, outcomes));
    if (!merged.empty()) document.sections.back().title += ", over all hosts; --csv has each";
    if (output.wants("scaling", Showing::on_request))
      document.sections.push_back(scaling_table(cases, scaling, Showing::on_request));
    if (output.table == "scaling" && scaling.curves().empty())
      messages.warn("no case ran on two numbers of ranks or threads; run nbodymark --scaling");
    // With many hosts, the verdict's own short table shows the findings.
    add_analyses(cases, merged.empty() ? diagnosis : std::nullopt, output, document.sections);
  }
  if (is_gate) {
    document.passed = failures.empty();
    document.headline = {failures.empty() ? "PASS: every requirement is met."
                                          : "FAIL: " + join(failures, "; ") + '.'};
  }
  add_profile_summary(results, document, messages);
  for (const ResultCase* item : is_gate&& output.format == Format::junit ? listed : CaseList()) {
    const Outcome& outcome = outcomes[cases.index(*item)];
    if (outcome.is_judged)
      document.tests.push_back({cases.describe(*item), join(outcome.misses, "; ")});
  }
  if (!diagnosis) return document;
  Document verdict = verdict_document(*diagnosis);
  const bool is_shown = has_findings || !merged.empty() || cases.all.empty();
  if (is_gate ? has_findings : is_shown) document.headline.push_back(verdict.headline.front());
  for (Section& section : verdict.sections) {
    if (section.name.empty() && is_shown) section.showing = Showing::first;
    if (!section.name.empty() || is_shown) document.sections.push_back(std::move(section));
  }
  return document;
}

}  // namespace nbodymark
