#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "src/report/model/fit/trend.hpp"

namespace nbodymark {

/// A formula for some points, with its errors on points that it has not seen.
class Model {
 public:
  /// It needs fewest_points() points with distinct configurations. `on_progress` gets the fraction
  /// that is done, from one thread at a time.
  Model(std::vector<Point> points, const std::function<void(double)>& on_progress);

  static constexpr std::size_t fewest_points(std::size_t varying_parameters) {
    return 2 + 2 * varying_parameters;
  }

  /// Uses the formula within the data. Beyond them, it moves toward each parameter's trend.
  [[nodiscard]] Prediction predict(const Configuration& configuration) const;
  /// Predicts with a model that was chosen and fitted without that point.
  [[nodiscard]] Prediction predict_unseen(std::size_t point) const;

  std::vector<Point> points;
  Formula formula;
  std::vector<std::size_t> outliers;  ///< points that the formula was fitted without
  double outlier_gap = 0;             ///< in ln; points further from the formula are outliers
  std::size_t folds = 0;
  // Mean absolute errors, on unseen points.
  double error_percent = 0;
  double constant_error_percent = 0;

 private:
  void cross_validate(const std::function<void(double)>& on_progress);
  void measure_drift();
  void follow_trends();

  std::vector<double> unseen_values_;
  double scatter_ = 0;                        ///< the interval's half-width within the data, in ln
  double misfit_ = 0;                         ///< the residuals' standard deviation, in ln
  std::vector<std::optional<Trend>> trends_;  ///< by parameter, as is the next
  std::vector<double> drifts_;  ///< what a doubling adds to the half-width where no trend leads
  Configuration lowest_;
  Configuration highest_;
};

}  // namespace nbodymark
