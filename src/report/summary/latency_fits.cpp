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

std::vector<Curve> message_curves(const Dataset& dataset) {
  std::vector<Curve> curves;
  for (const auto& series :
       dataset.grouped_without(ResultKind::collective, {"bytes", "total_bytes"})) {
    Curve curve;
    for (const ResultCase* item : series) {
      // Libraries return at once from an empty message.
      if (dataset.size(*item) > 0 && median(item->values) > 0) curve[dataset.size(*item)] = item;
    }
    if (curve.size() >= 3) curves.push_back(std::move(curve));
  }
  return curves;
}

ReportTable latency_fits(const Dataset& dataset) {
  ReportTable table{"fits",
                    "Fits of time = latency + size / bandwidth",
                    {"metric", "sizes", "latency_us", "bandwidth_gbs", "median_error_percent"}};
  const std::string metric = dataset.metric(ResultKind::collective);
  if (!has_unit(metric, "µs")) return table;
  for (const Curve& curve : message_curves(dataset)) {
    const bool slowest =
        dataset.asked_metric.empty() && std::ranges::none_of(curve, [&](const auto& point) {
          return point.second->extras[kSlowestTime].values.empty();
        });
    std::map<double, double> times_us;
    for (const auto& [size, item] : curve)
      times_us[size] = median(slowest ? item->extras[kSlowestTime].values : item->values);
    const Line line = fit_line(times_us);
    std::vector<double> errors;
    for (const auto& [size, time_us] : times_us)
      errors.push_back(100 * std::abs((line.intercept + line.slope * size) / time_us - 1));
    // A term is given only if it makes up a good part of the time at some size.
    const bool has_latency = line.intercept > 0.25 * times_us.begin()->second;
    const bool has_bandwidth =
        line.slope * times_us.rbegin()->first > 0.25 * times_us.rbegin()->second;
    table.add(dataset, *curve.begin()->second, {"bytes", "total_bytes"},
              {slowest ? "t_max_us" : metric, Figure(curve.size()),
               has_latency ? Figure(line.intercept) : Figure(),
               has_bandwidth ? Figure(1e-3 / line.slope) : Figure(), median(errors)});
  }
  return table;
}

}  // namespace nbodymark
