#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "src/report/model/fit/prediction.hpp"
#include "src/report/model/fit/search.hpp"

namespace nbodymark {

/// Extrapolates from the last few values of one parameter. A formula is seldom exact, and then
/// these values predict the next doubling better than the whole fit does.
class Trend {
 public:
  /// Returns nothing if the parameter has fewer than three values above 0.
  static std::optional<Trend> along(std::size_t parameter, std::span<const Point> points,
                                    const Formula& formula);

  /// Both in ln.
  struct Correction {
    double log_ratio = 0;           ///< to the formula's value
    double half_width_squared = 0;  ///< what the distance adds to the 90% interval
  };
  /// The correction from `edge`, the nearest configuration within the data, to that larger value.
  [[nodiscard]] Correction at(const Formula& formula, Configuration edge, double value) const;

 private:
  std::size_t parameter_ = 0;
  std::vector<double> values_;     ///< ascending
  std::vector<double> residuals_;  ///< by value: the median of log₂(measured / formula)
  double distrust_ = 0;            ///< of the formula: 0 where it is exact, up to 1
};

/// Rises from 0 at the data's edge to 1 a quarter of a doubling beyond, so that nothing jumps.
double ease_in(double doublings);

}  // namespace nbodymark
