#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace nbodymark {

inline constexpr std::size_t kMostParameters = 4;

using Configuration = std::vector<double>;  ///< a value for each parameter

/// x^(twelfths/12) log₂(x)^logs.
struct Factor {
  int twelfths = 0;
  int logs = 0;

  [[nodiscard]] double at(double x) const;
  auto operator<=>(const Factor&) const = default;
};

/// A product with a factor for each parameter. The default is 1.
using Term = std::array<Factor, kMostParameters>;

/// A sum of terms with positive coefficients.
struct Formula {
  std::vector<Term> terms;
  std::vector<double> coefficients;

  [[nodiscard]] double at(const Configuration& configuration) const;
  /// "130 + 2.1e+05 / (proc * batch^0.5)".
  [[nodiscard]] std::string text(std::span<const std::string> names) const;
};

}  // namespace nbodymark
