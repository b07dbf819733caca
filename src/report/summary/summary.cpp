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

/// Empty if the case meets them all.
std::string misses_of(const ResultCase& item, const std::vector<Requirement>& requirements) {
  std::vector<std::string> misses;
  for (std::size_t at = 0; at < requirements.size(); ++at) {
    const std::vector<double>& values = item.extras[kFirstRequired + at].values;
    if (values.empty()) {
      misses.push_back(requirements[at].text + " (no value)");
    } else if (!requirements[at].is_met_by(median(values))) {
      misses.push_back(fmt::format("{} (is {:.4g})", requirements[at].text, median(values)));
    }
  }
  if (!requirements.empty() && item.wrong_rows + item.failed_rows > 0)
    misses.emplace_back("has wrong or failed rows");
  return join(misses, ", ");
}

Figure count_or_nothing(std::size_t count) { return count > 0 ? Figure(count) : Figure(); }

}  // namespace

Requirement::Requirement(std::string_view written) : text(trim(written)) {
  const auto begin = text.find_first_of("<>=");
  const auto end = text.find_first_not_of("<>=", begin);
  const auto number =
      end == std::string::npos ? std::nullopt : parse_number(trim(text.substr(end)));
  if (number) relation = text.substr(begin, end - begin);
  if (begin == 0 || text.find(',') != std::string::npos ||
      !std::set<std::string>{">=", "<=", ">", "<", "=", "=="}.contains(relation)) {
    throw usage_error(
        "--require: {} is not like 'busbw_gbs>=100'; quote it, or the shell takes > for a "
        "redirection",
        quote_for_message(text));
  }
  column = lower_case(trim(text.substr(0, begin)));
  bound = number.value();
}

bool Requirement::is_met_by(double value) const {
  if (value == bound) return relation.ends_with('=');
  return relation.starts_with(value > bound ? '>' : '<');
}

std::vector<std::string> summary_columns(const std::vector<Requirement>& requirements) {
  std::vector<std::string> columns{
      "t_max_us",  "p50_us",         "t_avg_us", "busbw_gbs", "interactions_per_joule",
      "power_sys", "overlap_percent"};
  for (const Requirement& requirement : requirements) columns.push_back(requirement.column);
  return columns;
}

Report summarise(const Dataset& dataset, const std::vector<Requirement>& requirements) {
  for (const Requirement& requirement : requirements) dataset.require_column(requirement.column);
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
    const Figure centre = item.values.empty() ? Figure() : median(item.values);
    const auto interval = median_interval(item.values);
    const std::string misses = misses_of(item, requirements);
    missed += misses.empty() ? 0 : 1;
    std::vector<ReportCell> cells{
        dataset.metric(item.kind),
        Figure(item.values.size()),
        Figure(std::set(item.launches.begin(), item.launches.end()).size()),
        centre,
        interval ? Figure(interval->low) : Figure(),
        interval ? Figure(interval->high) : Figure(),
        noise_of(centre.value_or(0), interval),
        count_or_nothing(item.wrong_rows),
        count_or_nothing(item.failed_rows),
        requirements.empty() ? "" : (misses.empty() ? "met" : "MISSED " + misses)};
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
  if (missed > 0)
    print_error(fmt::format("{} of {} case(s) miss a requirement", missed, dataset.cases.size()));
  const bool lacks_results = !requirements.empty() && !dataset.unfinished_runs.empty();
  if (lacks_results)
    print_error("a file without results, or with a run that is cut short, meets no requirement");
  return {{std::move(cases), overtakes(dataset), latency_fits(dataset), outliers(dataset)},
          missed == 0 && !lacks_results};
}

}  // namespace nbodymark
