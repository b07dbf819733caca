#include <algorithm>
#include <cmath>

#include "nbodymark/report/pair_matrix.hpp"
#include "nbodymark/report/slow_copies.hpp"
#include "nbodymark/stats/median.hpp"
#include "nbodymark/stats/normal.hpp"
#include "src/report/summary/sections.hpp"

namespace nbodymark {
namespace {

void add_slow_copies(const Dataset& dataset, ReportTable& table) {
  const std::string metric = dataset.metric(ResultKind::nbody);
  if (metric != "interactions_per_second") return;
  for (auto copies : dataset.grouped_without(ResultKind::nbody, {"copy"})) {
    std::erase_if(copies,
                  [&](const ResultCase* item) { return dataset.text(*item, "copy").empty(); });
    std::vector<CopyTrials> trials;
    for (const ResultCase* item : copies) trials.push_back({item->values, item->wrong_rows > 0});
    for (const SlowCopy& slow : find_slow_copies(trials)) {
      table.add(dataset, *copies[slow.index], {},
                {metric, slow.rate, slow.usual_rate, slow.rate / slow.usual_rate,
                 "this copy, against the others"});
    }
  }
}

/// Each pair counts with the last launch that timed it, as that launch itself judged it.
void add_slow_pairs(const Dataset& dataset, const std::vector<const ResultCase*>& pairs,
                    ReportTable& table) {
  std::map<std::string, int> end_of_name;
  std::map<EndPair, const ResultCase*> cases;
  Cells names;
  const auto end_of = [&](const ResultCase* item, std::string_view column) {
    const auto [entry, is_new] = end_of_name.try_emplace(dataset.text(*item, column), names.size());
    if (is_new) names.push_back(entry->first);
    return entry->second;
  };
  for (const ResultCase* item : pairs) {
    const int a = end_of(item, "host_a");
    const int b = end_of(item, "host_b");
    if (a != b && !item->extras[kMeanTime].values.empty()) cases[std::minmax(a, b)] = item;
  }
  if (cases.size() < 3) return;
  PairMatrix matrix(static_cast<int>(names.size()),
                    static_cast<std::size_t>(dataset.number(*pairs.front(), "bytes").value_or(0)));
  for (const auto& [pair, item] : cases) {
    const Samples& means = item->extras[kMeanTime];
    const std::vector<double>& medians = item->extras[kMedianCall].values;
    for (std::size_t at = 0; at < means.values.size(); ++at) {
      if (means.launches[at] != means.launches.back()) continue;
      matrix.add(
          pair, pair_time_us(medians.size() == means.values.size() ? Figure(medians[at]) : Figure(),
                             means.values[at]));
    }
  }
  const PairVerdict verdict = matrix.verdict();
  const auto cells = [&](double time_us, const std::string& what) {
    return std::vector<ReportCell>{"p50_us", time_us, verdict.usual_us, time_us / verdict.usual_us,
                                   what + ", against the other pairs"};
  };
  for (const int end : verdict.slow_ends)
    table.add(dataset, *pairs.front(), {"host_a", "host_b"},
              cells(matrix.median_us(end), "slow host " + names[end]));
  for (const EndPair& link : verdict.slow_links)
    table.add(dataset, *cases.at(link), {},
              cells(matrix.time_us(link.first, link.second), "slow link"));
}

void add_trial_outliers(const Dataset& dataset, const ResultCase& item, ReportTable& table) {
  if (item.values.size() < 5) return;
  const double centre = median(item.values);
  std::vector<double> gaps;
  for (const double value : item.values) gaps.push_back(std::abs(value - centre));
  // Five standard deviations, as the median gap estimates them.
  const double usual = std::max(5 * kDeviationsPerMedianGap * median(gaps), 0.1 * std::abs(centre));
  const auto far = std::ranges::count_if(gaps, [&](double gap) { return gap > usual; });
  if (far == 0 || centre == 0) return;
  const double worst = item.values[std::ranges::max_element(gaps) - gaps.begin()];
  table.add(dataset, item, {},
            {dataset.metric(item), worst, centre, worst / centre,
             fmt::format("{} of {} trials, against their median", far, item.values.size())});
}

}  // namespace

ReportTable outliers(const Dataset& dataset) {
  ReportTable table{"outliers",
                    "Outliers, which stay in the figures",
                    {"metric", "value", "expected", "factor", "what"}};
  for (const ResultCase& item : dataset.cases) add_trial_outliers(dataset, item, table);
  add_slow_copies(dataset, table);
  for (const auto& pairs : dataset.grouped_without(ResultKind::collective, {"host_a", "host_b"}))
    add_slow_pairs(dataset, pairs, table);
  const std::string metric = dataset.metric(ResultKind::collective);
  if (!has_unit(metric, "µs")) return table;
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
