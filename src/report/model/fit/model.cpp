#include "src/report/model/fit/model.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

#include "nbodymark/stats/median.hpp"
#include "nbodymark/stats/normal.hpp"

namespace nbodymark {
namespace {

constexpr double kCrashFactor = 2.5;  // a value this far under the formula is no measurement

double log_error(double predicted, double actual) {
  return std::log(std::max(predicted, 1e-3 * actual) / actual);
}

struct Fit {
  Formula formula;
  std::vector<std::size_t> outliers;
};

std::vector<double> gaps_from(const Formula& formula, const std::vector<Point>& points) {
  std::vector<double> gaps;
  for (const Point& point : points)
    gaps.push_back(std::abs(log_error(formula.at(point.configuration), point.value)));
  return gaps;
}

/// Under relative error, one value that is far too low, as from a run that crashed, drags the whole
/// fit down to it. This is the formula without that point, if that explains the rest far better.
std::optional<Fit> fit_without_lowest(const Formula& first, const std::vector<Point>& points) {
  const double median_gap = median(gaps_from(first, points));
  if (points.size() < 5 || median_gap < 0.1) return std::nullopt;
  const auto lowest = std::ranges::max_element(
      points, {}, [&](const Point& point) { return first.at(point.configuration) / point.value; });
  std::vector<Point> others(points.begin(), lowest);
  others.insert(others.end(), lowest + 1, points.end());
  Formula formula = find_formula(others);
  if (formula.at(lowest->configuration) < kCrashFactor * lowest->value ||
      median(gaps_from(formula, others)) > median_gap / 3)
    return std::nullopt;
  return Fit{std::move(formula), {static_cast<std::size_t>(lowest - points.begin())}};
}

/// Points that lie over 3 robust sigmas and a factor of 1.22 from the formula are set aside:
/// one at most from 8 points on, and one more for every 20 further points.
Fit fit_robustly(const std::vector<Point>& points) {
  Fit fit{find_formula(points)};
  if (auto rescued = fit_without_lowest(fit.formula, points)) return std::move(*rescued);
  const std::vector<double> gaps = gaps_from(fit.formula, points);
  std::vector<double> sorted = gaps;
  std::ranges::sort(sorted, std::greater());
  const double largest_gap =
      std::max({3 * kSigmasPerMad * median(gaps), 0.2, sorted[(points.size() + 12) / 20]});
  std::vector<Point> kept;
  for (std::size_t at = 0; at < points.size(); ++at) {
    if (gaps[at] > largest_gap) {
      fit.outliers.push_back(at);
    } else {
      kept.push_back(points[at]);
    }
  }
  if (!fit.outliers.empty()) fit.formula = find_formula(kept);
  return fit;
}

double doublings(double from, double to) {
  return from > 0 && to > 0 ? std::abs(std::log2(to / from)) : (from == to ? 0 : 1);
}

}  // namespace

Model::Model(std::vector<Point> measured, const std::function<void(double)>& on_progress)
    : points(std::move(measured)), lowest_(bounds_of(points)[0]), highest_(bounds_of(points)[1]) {
  Fit fit = fit_robustly(points);
  formula = std::move(fit.formula);
  outliers = std::move(fit.outliers);

  on_progress(0);
  cross_validate(on_progress);
  measure_drift();
  follow_trends();
}

void Model::cross_validate(const std::function<void(double)>& on_progress) {
  // One point at a time where that takes seconds; the search grows with the pairs of parameters.
  const std::size_t pairs = std::max<std::size_t>(1, lowest_.size() * (lowest_.size() - 1) / 2);
  folds = points.size() * pairs <= 200 ? points.size() : std::min<std::size_t>(points.size(), 11);
  unseen_values_.resize(points.size());
  std::vector<double> constants(folds);
  std::size_t done = 0;
#pragma omp parallel for schedule(dynamic)
  for (std::size_t fold = 0; fold < folds; ++fold) {
    std::vector<Point> seen;
    std::vector<double> values;
    for (std::size_t at = 0; at < points.size(); ++at) {
      if (at % folds == fold) continue;
      seen.push_back(points[at]);
      values.push_back(points[at].value);
    }
    constants[fold] = median(values);
    const Formula blind = fit_robustly(seen).formula;
    for (std::size_t at = fold; at < points.size(); at += folds) {
      // A formula with 1/x has no value at an x of 0 that it never saw.
      const double value = blind.at(points[at].configuration);
      unseen_values_[at] = std::isfinite(value) && value > 0 ? value : constants[fold];
    }
#pragma omp critical
    on_progress(static_cast<double>(++done) / static_cast<double>(folds + 1));
  }

  const auto count = static_cast<double>(points.size());
  std::vector<double> gaps;
  for (std::size_t at = 0; at < points.size(); ++at) {
    error_percent += 100 * std::abs(unseen_values_[at] / points[at].value - 1) / count;
    constant_error_percent += 100 * std::abs(constants[at % folds] / points[at].value - 1) / count;
    gaps.push_back(std::abs(log_error(unseen_values_[at], points[at].value)));
  }
  // A new error lies under the ⌈0.9 (n + 1)⌉th of n nine times in ten; under 9, none is high
  // enough.
  std::ranges::sort(gaps);
  const std::size_t rank = (9 * (gaps.size() + 1) + 9) / 10;
  scatter_ = rank <= gaps.size() ? gaps[rank - 1] : 1.5 * gaps.back();
  outlier_gap = std::max(3 * scatter_ / kNinetyPercent, 0.2);
}

/// Errors within the data say little about those beyond it, so each parameter's largest value is
/// predicted from the rest.
void Model::measure_drift() {
  constexpr double kLeastDrift = 0.05;
  for (std::size_t parameter = 0; parameter < highest_.size(); ++parameter) {
    std::vector<Point> below = points;
    std::erase_if(below, [&](const Point& point) {
      return point.configuration[parameter] == highest_[parameter];
    });
    std::set<double> values;
    for (const Point& point : below) values.insert(point.configuration[parameter]);
    // With two values, any power fits.
    double drift = 0.5;
    if (values.size() >= 2 && below.size() >= 3) {
      const Formula blind = fit_robustly(below).formula;
      std::vector<double> errors;
      for (const Point& point : points) {
        if (point.configuration[parameter] == highest_[parameter])
          errors.push_back(log_error(blind.at(point.configuration), point.value));
      }
      drift = kNinetyPercent * std::abs(median(errors)) /
              std::max(doublings(*values.rbegin(), highest_[parameter]), 0.5);
    }
    drifts_.push_back(std::max({drift, scatter_ / 2, kLeastDrift}));
  }
}

void Model::follow_trends() {
  // An outlier at a parameter's largest value may be where the curve turns, unless it is far too
  // low.
  std::vector<Point> kept;
  double squares = 0;
  for (std::size_t at = 0; at < points.size(); ++at) {
    const Point& point = points[at];
    const double error = log_error(formula.at(point.configuration), point.value);
    bool is_last = false;
    for (std::size_t parameter = 0; parameter < highest_.size(); ++parameter) {
      is_last = is_last || (lowest_[parameter] < highest_[parameter] &&
                            point.configuration[parameter] == highest_[parameter]);
    }
    if (std::ranges::count(outliers, at) > 0 && !(is_last && error < std::log(kCrashFactor)))
      continue;
    kept.push_back(point);
    squares += error * error;
  }
  misfit_ = std::sqrt(
      squares / static_cast<double>(std::max(std::ssize(kept) - std::ssize(formula.terms), 1L)));
  for (std::size_t parameter = 0; parameter < highest_.size(); ++parameter)
    trends_.push_back(Trend::along(parameter, kept, formula));
}

Prediction Model::predict(const Configuration& configuration) const {
  Configuration edge = configuration;
  for (std::size_t at = 0; at < edge.size(); ++at)
    edge[at] = std::clamp(edge[at], lowest_[at], highest_[at]);
  double log_ratio = 0;
  double squares = 0;
  double along_trends = 0;
  for (std::size_t at = 0; at < edge.size(); ++at) {
    const double distance = doublings(edge[at], configuration[at]);
    const auto& trend = trends_[at];
    if (!trend || configuration[at] <= edge[at]) {
      squares += std::pow(drifts_[at] * distance, 2);
      continue;
    }
    const Trend::Correction correction = trend->at(formula, edge, configuration[at]);
    log_ratio += correction.log_ratio;
    squares += correction.half_width_squared;
    along_trends += distance;
  }
  // A trend starts from the last measurements, and not from a formula that never saw them.
  squares += std::pow(std::lerp(scatter_, kNinetyPercent * misfit_, ease_in(along_trends)), 2);
  const double own = formula.at(configuration);
  Prediction prediction = Prediction::around(own * std::exp(log_ratio), std::sqrt(squares));
  prediction.formula_value = own;
  if (log_ratio != 0) prediction.basis = kByTrend;
  return prediction;
}

Prediction Model::predict_unseen(std::size_t point) const {
  return Prediction::around(unseen_values_.at(point), scatter_);
}

}  // namespace nbodymark
