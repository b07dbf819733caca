#include "nbodymark/stats/student.hpp"

#include <cmath>
#include <numbers>

namespace nbodymark {
namespace {

/// The probability that |t| is under √degrees × tan(angle): a finite series in cos²(angle).
double probability_within(double angle, std::size_t degrees) {
  const bool is_odd = degrees % 2 == 1;
  const double cosine = std::cos(angle);
  double term = std::sin(angle) * (is_odd ? cosine : 1);
  double sum = 0;
  for (std::size_t power = is_odd ? 1 : 0; power + 2 <= degrees; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  return is_odd ? (angle + sum) * 2 / std::numbers::pi : sum;
}

}  // namespace

double student_quantile(double alpha, std::size_t degrees_of_freedom) {
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int step = 0; step < 50; ++step) {
    const double middle = (low + high) / 2;
    (1 - probability_within(middle, degrees_of_freedom) > alpha ? low : high) = middle;
  }
  return std::sqrt(static_cast<double>(degrees_of_freedom)) * std::tan(low);
}

}  // namespace nbodymark
