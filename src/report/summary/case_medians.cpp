#include <algorithm>
#include <cmath>

#include "nbodymark/report/summary.hpp"
#include "src/report/summary/sections.hpp"
#include "src/report/summary/time_shares.hpp"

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

Number median_of(const Cases& cases, const ResultCase& item, std::string_view column) {
  std::vector<double> values = cases.results[column].numbers(item.rows);
  return values.empty() ? Number() : median(std::move(values));
}

/// Appends the columns that add_scaling() fills.
std::vector<Heading> with_scaling(std::vector<Heading> headings, bool is_study) {
  constexpr Display kHidden = Display::not_for_people;
  const Display in_study = is_study ? Display::always : kHidden;
  // clang-format off
  headings.insert(headings.end(), {
      {"workers", "", in_study}, {"speedup", kTimes}, {"speedup_low", kTimes, kHidden},
      {"speedup_high", kTimes, kHidden}, {"ideal", kTimes, kHidden},
      {"efficiency", "share of the ideal"}, {"base", "", Display::caption},
      {"weak_base_N", "bodies", kHidden}, {"compute_fraction", "of a step", kHidden},
      {"comm_fraction", "of a step"}, {"wait_fraction", "of a step"},
      {"seconds_per_step", "s", kHidden}, {"peak_gflops", "GFLOP/s", is_study ? kHidden : Display::always},
      {"peak_fraction", "of the peak", kHidden}, {"oversubscribed"}});
  // clang-format on
  return headings;
}

/// Appends the cells from `workers` on.
void add_scaling(const Cases& cases, const ResultCase& item, std::vector<TableCell> speedup,
                 std::vector<TableCell>& cells) {
  constexpr std::size_t kSpeedupCells = 8;
  if (item.kind != ResultKind::nbody) return;
  speedup.resize(kSpeedupCells);
  std::ranges::move(speedup, std::back_inserter(cells));
  const TimeShares shares(cases, item);
  cells.insert(cells.end(), {shares.computation, shares.communication, shares.waiting});
  for (const char* column : {"seconds_per_step", "peak_gflops", "peak_fraction"})
    cells.emplace_back(median_of(cases, item, column));
  cells.emplace_back(WorkerCount(cases, item).is_oversubscribed() ? "yes" : "");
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
  // clang-format off
  CaseTable table(cases, "cases", "Medians, with 95% intervals", with_scaling({
      metric_heading(), {"trials"}, {"launches"}, {"median", kMetricUnit}, {"low", kMetricUnit},
      {"high", kMetricUnit}, {"noise"}, {"wrong_rows"}, {"failed_rows"}, {"requirement"},
      {"interactions_per_joule", "1/J"}, {"energy_of"}}, false));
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
    add_scaling(cases, *item, scaling.cells(*item, interval), cells);
    table.add(*item, {}, cells);
  }
  return table.finish();
}

Section scaling_table(const Cases& cases, const Scaling& scaling, Showing showing) {
  std::vector<Heading> headings = with_scaling({{"scaling", "", Display::not_for_people}}, true);
  headings.push_back({"noise"});
  CaseTable table(cases, "scaling", "Speed-up and parallel efficiency", headings, showing);
  for (const Speedup& speedup : scaling.curves()) {
    const auto& [item, base, is_weak] = speedup;
    const std::vector<double> values = item->values();
    std::vector<TableCell> cells{is_weak ? "weak" : "strong"};
    add_scaling(cases, *item, scaling.cells(speedup, median_interval(values)), cells);
    cells.emplace_back(is_too_noisy(values) || is_too_noisy(base->values()) ? "too noisy" : "");
    table.add(*item, {}, cells);
  }
  Section section = table.finish();
  section.part_titles = {"Strong scaling: speed-up and parallel efficiency at one N",
                         "Weak scaling: N grows so that each worker keeps its number of pairs"};
  for (RowIndex row = 0; row < section.table.size; ++row)
    section.parts.set(row, scaling.curves()[row].is_weak ? 1 : 0);
  return section;
}

void warn_of_noise(const Cases& cases, Messages& messages) {
  const auto noisy = std::ranges::count_if(cases.all, [&](const ResultCase& item) {
    return item.kind == ResultKind::nbody &&
           is_among(item.column->name, "interactions_per_second seconds_per_step") &&
           cases.text(item, "copy").empty() && is_too_noisy(item.values());
  });
  if (noisy > 0)
    messages.warn("the timings of {} are too noisy to use; run on idle nodes, or take more trials",
                  counted(noisy, "n-body case"));
}

Document scaling_document(const Results& results) {
  const Cases cases(results, {});
  return {.sections = {scaling_table(cases, Scaling(cases), Showing::in_order)}};
}

}  // namespace nbodymark
