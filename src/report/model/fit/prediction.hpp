#pragma once

#include <cmath>
#include <string>
#include <string_view>

namespace nbodymark {

// What gave a prediction its value.
inline constexpr std::string_view kByFormula = "formula";
inline constexpr std::string_view kByTrend = "trend";
inline constexpr std::string_view kByKnownForm = "n-body";

struct Prediction {
  /// The half-width is in ln.
  static Prediction around(double value, double half_width) {
    return {value, value / std::exp(half_width), value * std::exp(half_width), value};
  }

  double value;
  double low;  ///< of the 90% interval
  double high;
  double formula_value;
  std::string_view basis = kByFormula;
  std::string known_form;  ///< as text, where that is the basis
  std::string caveat;
};

}  // namespace nbodymark
