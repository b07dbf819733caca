#include <algorithm>
#include <cmath>

#include "src/report/summary/sections.hpp"

namespace nbodymark {
namespace {

std::string noise_of(double centre, const std::optional<Interval>& interval) {
  if (!interval) return "too few";
  const double half_width = (interval->high - interval->low) / 2;
  if (half_width <= 0.02 * std::abs(centre)) return "steady";
  return half_width <= 0.1 * std::abs(centre) ? "noisy" : "very noisy";
}

Number count_or_nothing(std::size_t count) { return count > 0 ? Number(count) : Number(); }

std::size_t count_runs(const ResultCase& item) {
  std::vector<std::uint32_t> runs;
  for (const RowIndex row : item.rows) {
    if (item.column->number(row) && (runs.empty() || runs.back() != item.runs->code(row)))
      runs.push_back(item.runs->code(row));
  }
  std::ranges::sort(runs);
  return std::unique(runs.begin(), runs.end()) - runs.begin();
}

}  // namespace

std::string Outcome::text() const {
  if (!is_judged) return "";
  return misses.empty() ? "met" : "MISSED " + join(misses, ", ");
}

CaseList every_case(const Cases& cases) {
  CaseList list;
  for (const ResultCase& item : cases.all) list.push_back(&item);
  return list;
}

Section case_table(const Cases& cases, const CaseList& listed, const Scaling& scaling,
                   const std::vector<Outcome>& outcomes) {
  constexpr Display kHidden = Display::not_for_people;
  // clang-format off
  CaseTable table(cases, "cases", "Medians, with 95% intervals", {
      metric_heading(), {"trials"}, {"launches"}, {"median", kMetricUnit}, {"low", kMetricUnit},
      {"high", kMetricUnit}, {"noise"}, {"wrong_rows"}, {"failed_rows"}, {"requirement"},
      {"interactions_per_joule", "1/J"}, {"energy_of"}, {"workers", "", kHidden},
      {"speedup", kTimes}, {"speedup_low", kTimes, kHidden}, {"speedup_high", kTimes, kHidden},
      {"ideal", kTimes, kHidden}, {"efficiency", "share of the ideal"},
      {"base", "", Display::caption}, {"weak_base_N", "bodies", kHidden}});
  // clang-format on
  const DataColumn& per_joule = cases.results["interactions_per_joule"];
  const DataColumn& system_power = cases.results["power_sys"];
  for (const ResultCase* item : listed) {
    const auto interval = median_interval(item->values());
    // The whole system's energy and that of some of its parts are never pooled.
    const std::vector<double> efficiencies = per_joule.numbers(item->rows);
    const std::size_t of_system = system_power.numbers(item->rows).size();
    const bool has_energy =
        !efficiencies.empty() && (of_system == 0 || of_system == efficiencies.size());
    std::vector<TableCell> cells{item->column->name,
                                 Number(item->count),
                                 Number(count_runs(*item)),
                                 item->count > 0 ? item->median : Number(),
                                 interval ? interval->low : Number(),
                                 interval ? interval->high : Number(),
                                 noise_of(item->median, interval),
                                 count_or_nothing(item->wrong_rows),
                                 count_or_nothing(item->failed_rows),
                                 outcomes.empty() ? "" : outcomes[cases.index(*item)].text(),
                                 has_energy ? median(efficiencies) : Number(),
                                 !has_energy ? "" : (of_system > 0 ? "system" : "parts")};
    std::ranges::move(scaling.cells(*item, interval), std::back_inserter(cells));
    table.add(*item, {}, cells);
  }
  return table.finish();
}

}  // namespace nbodymark
