#include "nbodymark/report/summary.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "nbodymark/core/text.hpp"
#include "nbodymark/stats/median.hpp"
#include "src/report/summary/requirements.hpp"
#include "src/report/summary/sections.hpp"

namespace nbodymark {
namespace {

std::string noise_of(double centre, const std::optional<Interval>& interval) {
  if (!interval) return "too few";
  const double half_width = (interval->high - interval->low) / 2;
  if (half_width <= 0.02 * std::abs(centre)) return "steady";
  return half_width <= 0.1 * std::abs(centre) ? "noisy" : "very noisy";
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
  const Scaling scaling(dataset);
  std::size_t missed = 0;
  for (const ResultCase& item : dataset.cases) {
    if (!std::ranges::all_of(shown, [&](const ColumnFilter& filter) {
          return filter.passes(number_cell(scaling.figure(item, filter.column)));
        }))
      continue;
    const Figure centre = item.values.empty() ? Figure() : median(item.values);
    const auto interval = median_interval(item.values);
    const std::string outcome = outcome_of(item, scaling, requirements);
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
    std::ranges::move(scaling.cells(item, interval), std::back_inserter(cells));
    cells.resize(cases.columns.size());
    cases.add(dataset, item, {}, std::move(cells));
  }
  if (cases.rows.empty()) throw usage_error("no case passes --where");
  if (missed > 0)
    print_error(fmt::format("{} of {} case(s) miss a requirement", missed, dataset.cases.size()));
  const bool lacks_results = !requirements.empty() && !dataset.unfinished_runs.empty();
  if (lacks_results)
    print_error(
        "a file without results, or with a run that may be incomplete, meets no requirement");
  Report report{.passed = missed == 0 && all_match && !lacks_results};
  report.tables.push_back(std::move(cases));  // a list in braces would copy it
  for (const auto section : {overtakes, latency_fits, outliers})
    report.tables.push_back(section(dataset));
  std::ranges::move(over_time(dataset), std::back_inserter(report.tables));
  return report;
}

}  // namespace nbodymark
