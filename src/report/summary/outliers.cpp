#include <algorithm>
#include <cmath>

#include "nbodymark/stats/median.hpp"
#include "nbodymark/stats/normal.hpp"
#include "src/report/summary/sections.hpp"

namespace nbodymark {
namespace {

void add_findings(const Cases& cases, const Diagnosis& diagnosis, CaseTable& table) {
  if (diagnosis.findings.empty()) return;
  Rows case_of_row(cases.results.size());
  for (const ResultCase& item : cases.all) {
    for (const RowIndex row : item.rows) case_of_row[row] = cases.index(item);
  }
  for (const Finding& found : diagnosis.findings) {
    if (!found.source) continue;
    const auto& [column, value, baseline, row] = *found.source;
    const bool is_link_end = found.check == "links" && found.peer.empty();
    std::string what = found.peer.empty()
                           ? "slow host " + found.host
                           : fmt::format("slow link between {} and {}", found.host, found.peer);
    if (!found.part.empty()) what += ", " + found.part;
    table.add(
        cases.all[case_of_row[row]], is_link_end ? Names{"host_a", "host_b"} : Names(),
        {std::string(column), value, baseline, value / baseline, what + ", against its peers"});
  }
}

/// Beyond five sigmas, as the MAD estimates them, and 10%.
void add_trial_outliers(const ResultCase& item, CaseTable& table) {
  if (item.count < 5 || item.median == 0) return;
  const std::vector<double> values = item.values();
  const auto deviation = [&](double value) { return std::abs(value - item.median); };
  std::vector<double> deviations(values.size());
  std::ranges::transform(values, deviations.begin(), deviation);
  const double limit =
      std::max(5 * kSigmasPerMad * median(deviations), 0.1 * std::abs(item.median));
  const auto far = std::ranges::count_if(deviations, [&](double own) { return own > limit; });
  if (far == 0) return;
  const double worst = std::ranges::max(values, {}, deviation);
  table.add(item, {},
            {item.column->name, worst, item.median, worst / item.median,
             fmt::format("{} of {} trials, against their median", far, item.count)});
}

}  // namespace

Section outliers(const Cases& cases, const std::optional<Diagnosis>& diagnosis) {
  CaseTable table(cases, "outliers", "Outliers, which stay in the statistics",
                  {metric_heading(),
                   {"value", kMetricUnit},
                   {"expected", kMetricUnit},
                   {"factor", kTimes},
                   {"what"}});
  for (const ResultCase& item : cases.all) add_trial_outliers(item, table);
  if (diagnosis) add_findings(cases, *diagnosis, table);
  const std::string metric = cases.metric(ResultKind::collective);
  if (!has_unit(metric, "µs")) return table.finish();
  for (const Curve& curve : message_curves(cases)) {
    for (auto at = std::next(curve.begin()); std::next(at) != curve.end(); ++at) {
      const auto& [small, before] = *std::prev(at);
      const auto& [large, after] = *std::next(at);
      const double time_us = at->second->median;
      const double way = std::log(at->first / small) / std::log(large / small);
      const double expected_us = std::pow(before->median, 1 - way) * std::pow(after->median, way);
      // A step up, as where a protocol changes, is no outlier: the next size must be faster again.
      if (time_us < 2 * expected_us || time_us <= after->median) continue;
      table.add(*at->second, {},
                {metric, time_us, expected_us, time_us / expected_us,
                 "this size, against its neighbours"});
    }
  }
  return table.finish();
}

}  // namespace nbodymark
