#include "src/analysis/outliers.hpp"

#include <algorithm>
#include <cmath>

#include "nbodymark/stats/median.hpp"
#include "nbodymark/stats/stragglers.hpp"
#include "src/analysis/curves.hpp"

namespace nbodymark {
namespace {

void add_slow_copies(const Dataset& dataset, ReportTable& table) {
  const std::string metric = dataset.metric(ResultKind::nbody);
  if (metric != "interactions_per_second") return;
  for (auto copies : dataset.grouped_without(ResultKind::nbody, {"copy"})) {
    std::erase_if(copies,
                  [&](const ResultCase* item) { return dataset.text(*item, "copy").empty(); });
    std::vector<std::vector<double>> rates;
    for (const ResultCase* item : copies) rates.push_back(item->values);
    for (const Straggler& slow : find_stragglers(rates)) {
      table.add(dataset, *copies[slow.index], {},
                {metric, slow.rate, slow.usual_rate, slow.rate / slow.usual_rate,
                 "this copy, against the others"});
    }
  }
}

void add_trial_outliers(const Dataset& dataset, const ResultCase& item, ReportTable& table) {
  if (item.values.size() < 5) return;
  const double centre = median(item.values);
  std::vector<double> gaps;
  for (const double value : item.values) gaps.push_back(std::abs(value - centre));
  // Five standard deviations, as the median gap estimates them.
  const double usual = std::max(5 * 1.4826 * median(gaps), 0.1 * std::abs(centre));
  const auto far = std::ranges::count_if(gaps, [&](double gap) { return gap > usual; });
  if (far == 0 || centre == 0) return;
  const double worst = item.values[std::ranges::max_element(gaps) - gaps.begin()];
  table.add(dataset, item, {},
            {dataset.metric(item.kind), worst, centre, worst / centre,
             fmt::format("{} of {} trials, against their median", far, item.values.size())});
}

}  // namespace

ReportTable outliers(const Dataset& dataset) {
  ReportTable table{"outliers",
                    "Outliers, which stay in the figures",
                    {"metric", "value", "expected", "factor", "what"}};
  for (const ResultCase& item : dataset.cases) add_trial_outliers(dataset, item, table);
  add_slow_copies(dataset, table);
  const std::string metric = dataset.metric(ResultKind::collective);
  if (!metric.ends_with("_us")) return table;
  for (const Curve& curve : message_curves(dataset)) {
    for (auto at = std::next(curve.begin()); std::next(at) != curve.end(); ++at) {
      const auto& [small, before] = *std::prev(at);
      const auto& [large, after] = *std::next(at);
      const double time_us = median(at->second->values);
      const double way = std::log(at->first / small) / std::log(large / small);
      const double expected_us =
          std::pow(median(before->values), 1 - way) * std::pow(median(after->values), way);
      // A step up, as where a protocol changes, is no outlier: the next size must be faster again.
      if (time_us < 2 * expected_us || time_us <= median(after->values)) continue;
      table.add(dataset, *at->second, {},
                {metric, time_us, expected_us, time_us / expected_us,
                 "this size, against its neighbours"});
    }
  }
  return table;
}

}  // namespace nbodymark
