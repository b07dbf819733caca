#include "src/report/model/fit/trend.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "nbodymark/stats/median.hpp"
#include "nbodymark/stats/normal.hpp"

namespace nbodymark {
namespace {

// docs/performance.md names the data that these were chosen on, and judged on.
constexpr double kDamping = 0.9;          // of the slope, with each doubling
constexpr double kExactWithin = 0.03;     // in ln; twice this misfit leaves the formula one vote
constexpr double kLeastHalfWidth = 0.25;  // in ln, at one doubling: what no data foresee

/// log₂ of a parameter's value, and of the metric.
struct LogPoint {
  double x;
  double y;
};
using Curve = std::span<const LogPoint>;

/// The place on the curve that many doublings before its end, or its start.
LogPoint before_end(Curve curve, double doublings) {
  const double x = curve.back().x - doublings;
  const auto above = std::ranges::upper_bound(curve, x, {}, &LogPoint::x);
  if (above == curve.begin()) return curve.front();
  const LogPoint& below = above[-1];
  return {x, std::lerp(below.y, above->y, (x - below.x) / (above->x - below.x))};
}

double slope_over(Curve curve, double doublings) {
  const LogPoint start = before_end(curve, doublings);
  return (curve.back().y - start.y) / (curve.back().x - start.x);
}

/// Amdahl's a + b/x through the last doubling, never steeper than 1/x; a + bx if the curve rises.
double amdahl_rise(Curve curve, double doublings) {
  const LogPoint start = before_end(curve, 1);
  const double direction = start.y >= curve.back().y ? -1 : 1;
  double share = (std::exp2(start.y - curve.back().y) - 1) /
                 (std::exp2(direction * (start.x - curve.back().x)) - 1);
  if (direction < 0) share = std::min(share, 1.0);
  return std::log2(1 - share + share * std::exp2(direction * doublings));
}

/// Three ways to go on from the curve's last point.
std::vector<double> continuations(Curve curve, double doublings) {
  const double damped = kDamping * (1 - std::pow(kDamping, doublings)) / (1 - kDamping);
  const double last = curve.back().y;
  return {last + slope_over(curve, 1) * damped, last + slope_over(curve, 2) * doublings,
          last + amdahl_rise(curve, doublings)};
}

/// How far they miss the last point from half a doubling or more before it; in ln, for one
/// doubling.
double backtest_miss(Curve curve) {
  constexpr double kLeastDoublings = 0.5;
  const auto known =
      std::ranges::upper_bound(curve, curve.back().x - kLeastDoublings, {}, &LogPoint::x);
  const Curve before = curve.first(std::max<std::size_t>(known - curve.begin(), 2));
  const double doublings = curve.back().x - before.back().x;
  return std::numbers::ln2 * std::abs(median(continuations(before, doublings)) - curve.back().y) /
         std::sqrt(std::max(doublings, kLeastDoublings));
}

/// Where four values or more share the last doubling, their line stands in for their residuals, so
/// that no forecast hangs on the noise of one. Its slope counts as far as it stands out of that
/// noise.
void smooth_last_doubling(const std::vector<double>& values, std::vector<double>& residuals) {
  const std::size_t first = std::ranges::lower_bound(values, values.back() / 2) - values.begin();
  const auto count = static_cast<double>(values.size() - first);
  if (count < 4) return;
  LogPoint mean{};
  for (std::size_t at = first; at < values.size(); ++at)
    mean = {mean.x + std::log2(values[at]) / count, mean.y + residuals[at] / count};
  double products = 0;
  double squares = 0;
  double variation = 0;
  for (std::size_t at = first; at < values.size(); ++at) {
    products += (std::log2(values[at]) - mean.x) * residuals[at];
    squares += std::pow(std::log2(values[at]) - mean.x, 2);
    variation += std::pow(residuals[at] - mean.y, 2);
  }
  const double explained = products * products / squares;
  const double by_noise = kNinetyPercent * kNinetyPercent * (variation - explained) / (count - 2);
  const double slope =
      explained > std::max(by_noise, 0.0) ? (1 - by_noise / explained) * products / squares : 0;
  for (std::size_t at = first; at < values.size(); ++at)
    residuals[at] = mean.y + slope * (std::log2(values[at]) - mean.x);
}

}  // namespace

double ease_in(double doublings) { return std::min(4 * doublings, 1.0); }

std::optional<Trend> Trend::along(std::size_t parameter, std::span<const Point> points,
                                  const Formula& formula) {
  std::map<double, std::vector<double>> by_value;
  for (const Point& point : points) {
    const double residual = std::log2(point.value / formula.at(point.configuration));
    if (point.configuration[parameter] > 0 && std::isfinite(residual))
      by_value[point.configuration[parameter]].push_back(residual);
  }
  if (by_value.size() < 3) return std::nullopt;
  Trend trend;
  trend.parameter_ = parameter;
  double squares = 0;
  for (const auto& [value, residuals] : by_value) {
    trend.values_.push_back(value);
    squares += std::pow(std::numbers::ln2 * trend.residuals_.emplace_back(median(residuals)), 2);
  }
  // The search chose the exponents too: two terms pass near almost any four points.
  auto freedom = static_cast<double>(by_value.size());
  for (const Term& term : formula.terms) freedom -= term[parameter] == Factor{} ? 1 : 2;
  const double misfit = std::sqrt(squares / std::max(freedom, 0.25));
  trend.distrust_ = std::clamp(misfit / kExactWithin - 1, 0.0, 1.0);
  smooth_last_doubling(trend.values_, trend.residuals_);
  return trend;
}

Trend::Correction Trend::at(const Formula& formula, Configuration edge, double value) const {
  const double doublings = std::log2(value / values_.back());
  const double eased = ease_in(std::log2(value / edge[parameter_]));
  const auto log_formula = [&](double x) {
    edge[parameter_] = x;
    return std::log2(formula.at(edge));
  };
  std::vector<LogPoint> curve;
  for (std::size_t at = 0; at < values_.size(); ++at) {
    const LogPoint point{std::log2(values_[at]), log_formula(values_[at]) + residuals_[at]};
    if (std::isfinite(point.y) && (curve.empty() || point.x > curve.back().x))
      curve.push_back(point);
  }
  const double unforeseen = kLeastHalfWidth * kLeastHalfWidth * doublings;
  const double own = log_formula(value);
  if (curve.size() < 3 || !std::isfinite(own)) return {0, unforeseen};

  std::vector<double> votes = continuations(curve, doublings);
  votes.push_back(own + residuals_.back());
  const double most = std::max(doublings, 1.0);
  return {std::numbers::ln2 * std::clamp(distrust_ * eased * (median(votes) - own), -most, most),
          unforeseen + std::pow(kNinetyPercent * backtest_miss(curve), 2) * doublings};
}

}  // namespace nbodymark
