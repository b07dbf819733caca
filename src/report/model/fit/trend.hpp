#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "src/report/model/fit/prediction.hpp"
#include "src/report/model/fit/search.hpp"

namespace nbodymark {

/// Where the last few values of one parameter lead. A formula is seldom exact, and then they say
/// more about the next doubling than the whole fit does.
class Trend {
 public:
  /// Nothing under three values above 0.
  static std::optional<Trend> along(std::size_t parameter, std::span<const Point> points,
                                    const Formula& formula);

  /// Both in ln.
  struct Correction {
    double log_ratio = 0;           ///< from the formula's value
    double half_width_squared = 0;  ///< what the distance adds to the 90% interval
  };
  /// From `edge`, the nearest configuration within the data, to that larger value.
  [[nodiscard]] Correction at(const Formula& formula, Configuration edge, double value) const;

 private:
  std::size_t parameter_ = 0;
  std::vector<double> values_;     ///< ascending
  std::vector<double> residuals_;  ///< by value: the median of log₂(measured / formula)
  double distrust_ = 0;            ///< of the formula: 0 where it is exact, up to 1
};

/// From 0 at the data's edge to 1 a quarter of a doubling beyond it, so that nothing jumps there.
double ease_in(double doublings);

}  // namespace nbodymark
