#include "src/report/compare/baseline.hpp"

#include <algorithm>
#include <cmath>

#include "src/report/compare/verdict.hpp"

namespace nbodymark {
namespace {

double history_sigma(std::vector<double> values) {
  if (values.size() < kShortestHistory) return 0;
  for (double& value : values) value = std::log(value);
  return std::max(step_sigma(values), kLeastSigma);
}

}  // namespace

Baseline::Baseline(const std::vector<double>& history, bool higher_is_better, double limit_percent)
    : higher_is_better_(higher_is_better),
      sigma_(history_sigma(history)),
      factor_(std::max((1 + limit_percent / 100) * std::exp(1.5 * sigma_), std::exp(3 * sigma_))) {
  for (const double value : history) {
    if (sorted_.empty() || !is_slow(value))
      sorted_.insert(std::ranges::upper_bound(sorted_, value), value);
  }
}

double Baseline::median() const {
  return (sorted_[(sorted_.size() - 1) / 2] + sorted_[sorted_.size() / 2]) / 2;
}

double Baseline::limit() const {
  return higher_is_better_ ? median() / factor_ : median() * factor_;
}

}  // namespace nbodymark
