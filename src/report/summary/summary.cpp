#include "nbodymark/report/summary.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/report/summary/sections.hpp"

namespace nbodymark {
namespace {

std::string noise_of(double centre, const std::optional<Interval>& interval) {
  if (!interval) return "too few";
  const double half_width = (interval->high - interval->low) / 2;
  if (half_width <= 0.02 * std::abs(centre)) return "steady";
  return half_width <= 0.1 * std::abs(centre) ? "noisy" : "very noisy";
}

using Bases = std::map<const ResultCase*, const ResultCase*>;

Figure scaling_figure(const Dataset& dataset, const ResultCase& item, const Bases& bases,
                      std::string_view column) {
  if (!bases.contains(&item)) return {};
  const auto cells = scaling_cells(dataset, item, *bases.at(&item), std::nullopt);
  return std::get<Figure>(cells[column == "speedup" ? kSpeedupCell : kEfficiencyCell]);
}

/// "met", what is missed, or nothing if the case is in no rule's scope.
std::string outcome_of(const Dataset& dataset, const ResultCase& item, const Bases& bases,
                       const Rules& requirements) {
  Cells misses;
  bool is_judged = false;
  for (std::size_t at = 0; at < requirements.size(); ++at) {
    const Rule& rule = requirements[at];
    const Samples& samples = item.extras[kFirstRequired + at];
    if (!samples.is_in_scope) continue;
    is_judged = true;
    Figure value = samples.values.empty() ? Figure() : median(samples.values);
    if (is_scaling_column(rule.bound.column))
      value = scaling_figure(dataset, item, bases, rule.bound.column);
    if (!value) {
      misses.push_back(rule.text + " (no value)");
    } else if (!rule.bound.holds(*value)) {
      misses.push_back(fmt::format("{} (is {:.4g})", rule.text, *value));
    }
  }
  if (!is_judged) return "";
  if (item.wrong_rows + item.failed_rows > 0) misses.emplace_back("has wrong or failed rows");
  return misses.empty() ? "met" : "MISSED " + join(misses, ", ");
}

/// Says so of each that does not.
bool all_match_a_row(const Dataset& dataset, const Rules& requirements) {
  bool all_match = true;
  for (std::size_t at = 0; at < requirements.size(); ++at) {
    const Rule& rule = requirements[at];
    if (!is_scaling_column(rule.bound.column)) dataset.require_column(rule.bound.column);
    for (const ColumnFilter& filter : rule.scope) dataset.require_column(filter.column);
    if (std::ranges::any_of(dataset.cases, [&](const ResultCase& item) {
          return item.extras[kFirstRequired + at].is_in_scope;
        }))
      continue;
    print_error("no row matches the rule " + rule.text);
    all_match = false;
  }
  return all_match;
}

Figure count_or_nothing(std::size_t count) { return count > 0 ? Figure(count) : Figure(); }

}  // namespace

std::vector<ExtraColumn> summary_columns(const Rules& requirements) {
  std::vector<ExtraColumn> columns;
  for (const char* name : {"t_max_us", "p50_us", "t_avg_us", "busbw_gbs", "interactions_per_joule",
                           "power_sys", "overlap_percent"})
    columns.push_back({name});
  for (const Rule& rule : requirements) columns.push_back({rule.bound.column, rule.scope});
  return columns;
}

Cells columns_to_merge(const std::optional<Health>& health) {
  constexpr std::size_t kMostListed = 12;
  if (!health) return {};
  const bool is_few = health->hosts.size() <= kMostListed && !health->is_soak &&
                      std::ranges::all_of(health->distributions, [](const Distribution& spread) {
                        return !spread.heat.empty() || spread.members.size() <= kMostListed;
                      });
  if (is_few) return {};
  Cells columns{"copy", "host_a", "host_b", "host", "part"};
  if (health->is_soak) columns.emplace_back("input");
  return columns;
}

Report summarise(const Dataset& dataset, const Rules& requirements, const Filter& shown) {
  const bool all_match = all_match_a_row(dataset, requirements);
  ReportTable cases{"cases",
                    "Medians, with 95% intervals",
                    {"metric",
                     "trials",
                     "launches",
                     "median",
                     "low",
                     "high",
                     "noise",
                     "wrong_rows",
                     "failed_rows",
                     "requirement",
                     "interactions_per_joule",
                     "energy_of",
                     "workers",
                     "speedup",
                     "speedup_low",
                     "speedup_high",
                     "ideal",
                     "efficiency",
                     "base",
                     "weak_base_N"}};
  cases.only_in_csv = {"workers", "speedup_low", "speedup_high", "ideal", "weak_base_N"};
  const auto bases = scaling_bases(dataset);
  std::size_t missed = 0;
  for (const ResultCase& item : dataset.cases) {
    if (!std::ranges::all_of(shown, [&](const ColumnFilter& filter) {
          return filter.passes(number_cell(scaling_figure(dataset, item, bases, filter.column)));
        }))
      continue;
    const Figure centre = item.values.empty() ? Figure() : median(item.values);
    const auto interval = median_interval(item.values);
    const std::string outcome = outcome_of(dataset, item, bases, requirements);
    missed += outcome.starts_with("MISSED") ? 1 : 0;
    std::vector<ReportCell> cells{
        dataset.metric(item),
        Figure(item.values.size()),
        Figure(std::set(item.launches.begin(), item.launches.end()).size()),
        centre,
        interval ? Figure(interval->low) : Figure(),
        interval ? Figure(interval->high) : Figure(),
        noise_of(centre.value_or(0), interval),
        count_or_nothing(item.wrong_rows),
        count_or_nothing(item.failed_rows),
        outcome};
    // The whole system's energy and that of some of its parts are never pooled.
    const std::vector<double>& per_joule = item.extras[kPerJoule].values;
    const std::size_t of_system = item.extras[kSystemPower].values.size();
    const bool has_energy = !per_joule.empty() && (of_system == 0 || of_system == per_joule.size());
    cells.emplace_back(has_energy ? Figure(median(per_joule)) : Figure());
    cells.emplace_back(!has_energy ? "" : (of_system > 0 ? "system" : "parts"));
    if (const auto base = bases.find(&item); base != bases.end()) {
      std::ranges::move(scaling_cells(dataset, item, *base->second, interval),
                        std::back_inserter(cells));
    }
    cells.resize(cases.columns.size());
    cases.add(dataset, item, {}, std::move(cells));
  }
  if (cases.rows.empty()) throw usage_error("no case passes --where");
  if (missed > 0)
    print_error(fmt::format("{} of {} case(s) miss a requirement", missed, dataset.cases.size()));
  const bool lacks_results = !requirements.empty() && !dataset.unfinished_runs.empty();
  if (lacks_results)
    print_error("a file without results, or with a run that is cut short, meets no requirement");
  Report report{.passed = missed == 0 && all_match && !lacks_results};
  report.tables.push_back(std::move(cases));  // a list in braces would copy it
  for (const auto section : {overtakes, latency_fits, outliers})
    report.tables.push_back(section(dataset));
  std::ranges::move(over_time(dataset), std::back_inserter(report.tables));
  return report;
}

}  // namespace nbodymark
