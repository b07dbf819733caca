#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "src/report/model/fit/prediction.hpp"
#include "src/report/model/step/step_shape.hpp"

namespace nbodymark {

struct StepTime {
  double bodies;
  Layout layout;
  double seconds;
};

/// The analytic model of our own step: N²/P, plus the exchange, work for each body and a fixed
/// cost. The largest measured N set its level, since smaller ones do not reach the full rate.
class StepModel {
 public:
  StepModel(StepShape of_case, const std::vector<StepTime>& times);

  /// Whether N exceeds all that were measured in that layout, or the ranks or threads exceed all.
  [[nodiscard]] bool is_beyond(double bodies, Layout layout) const;
  /// Predicts the seconds of a step.
  [[nodiscard]] Prediction predict(double bodies, Layout layout) const;

  StepShape shape;

 private:
  using Terms = std::array<double, 5>;
  struct Form {
    Terms coefficients{};
    double misfit = 0;  ///< the relative error's standard deviation
  };

  [[nodiscard]] Form fit(std::span<const StepTime> times) const;
  [[nodiscard]] double exchange_seconds(double bodies, Layout layout) const;
  [[nodiscard]] double own_seconds(const StepTime& time) const;
  [[nodiscard]] std::span<const StepTime> nearest_largest(Layout layout) const;

  std::map<Layout, std::vector<StepTime>> largest_;  ///< its last doubling of N, ascending
  std::map<Layout, Form> own_forms_;                 ///< of the layouts that have enough sizes
  Form common_form_;
  StepTime most_{};  ///< of the bodies, ranks and threads, each alone
  double most_rank_bytes_ = 0;
};

}  // namespace nbodymark
