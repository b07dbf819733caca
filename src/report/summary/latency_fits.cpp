#include <algorithm>
#include <cmath>
#include <map>

#include "nbodymark/stats/median.hpp"
#include "src/report/summary/sections.hpp"

namespace nbodymark {
namespace {

struct Line {
  double intercept;
  double slope;
};

/// Least squares of the relative error, so that small messages count as much as large ones.
Line fit_line(const std::map<double, double>& points) {
  double weights = 0;
  double mean_x = 0;
  double mean_y = 0;
  for (const auto& [x, y] : points) {
    weights += 1 / (y * y);
    mean_x += x / (y * y);
    mean_y += 1 / y;
  }
  mean_x /= weights;
  mean_y /= weights;
  double covariance = 0;
  double variance = 0;
  for (const auto& [x, y] : points) {
    covariance += (x - mean_x) * (y - mean_y) / (y * y);
    variance += (x - mean_x) * (x - mean_x) / (y * y);
  }
  return {mean_y - covariance / variance * mean_x, covariance / variance};
}

}  // namespace

std::vector<Curve> message_curves(const Cases& cases) {
  std::vector<Curve> curves;
  for (const auto& series :
       cases.grouped_without(ResultKind::collective, {"bytes", "total_bytes"})) {
    Curve curve;
    for (const ResultCase* item : series) {
      // Libraries return at once from an empty message.
      if (cases.size(*item) > 0 && item->median > 0) curve[cases.size(*item)] = item;
    }
    if (curve.size() >= 3) curves.push_back(std::move(curve));
  }
  return curves;
}

Section latency_fits(const Cases& cases) {
  CaseTable table(cases, "fits", "Fits of time = latency + size / bandwidth",
                  {metric_heading(),
                   {"sizes"},
                   {"latency_us", "µs"},
                   {"bandwidth_gbs", "GB/s"},
                   {"median_error_percent", "%"}});
  const DataColumn& slowest_rank = cases.results["t_max_us"];
  const std::string metric = cases.metric(ResultKind::collective);
  if (!has_unit(metric, "µs")) return table.finish();
  for (const Curve& curve : message_curves(cases)) {
    const bool slowest =
        cases.grouping.metric.empty() && std::ranges::none_of(curve, [&](const auto& point) {
          return slowest_rank.numbers(point.second->rows).empty();
        });
    std::map<double, double> times_us;
    for (const auto& [size, item] : curve)
      times_us[size] = slowest ? median(slowest_rank.numbers(item->rows)) : item->median;
    const Line line = fit_line(times_us);
    std::vector<double> errors;
    for (const auto& [size, time_us] : times_us)
      errors.push_back(100 * std::abs((line.intercept + line.slope * size) / time_us - 1));
    // A term is given only if it makes up a good part of the time at some size.
    const bool has_latency = line.intercept > 0.25 * times_us.begin()->second;
    const bool has_bandwidth =
        line.slope * times_us.rbegin()->first > 0.25 * times_us.rbegin()->second;
    table.add(*curve.begin()->second, {"bytes", "total_bytes"},
              {slowest ? "t_max_us" : metric, Number(curve.size()),
               has_latency ? Number(line.intercept) : Number(),
               has_bandwidth ? Number(1e-3 / line.slope) : Number(), median(errors)});
  }
  return table.finish();
}

}  // namespace nbodymark
