#include "src/report/compare/baseline.hpp"

#include <algorithm>
#include <cmath>

#include "src/report/compare/verdict.hpp"

namespace nbodymark {

Baseline::Baseline(const std::vector<double>& history, bool higher_is_better, double limit_percent)
    : higher_is_better_(higher_is_better), least_factor_(1 + limit_percent / 100) {
  for (const double value : history) {
    if (sorted_.empty() || !is_slow(value)) add(value);
  }
}

void Baseline::add(double value) {
  constexpr std::size_t kMostRunsForSigma = 50;
  sorted_.insert(std::ranges::upper_bound(sorted_, value), value);
  if (recent_logs_.size() == kMostRunsForSigma) recent_logs_.erase(recent_logs_.begin());
  recent_logs_.push_back(std::log(value));
  if (recent_logs_.size() >= kShortestHistory)
    sigma_ = std::max(step_sigma(recent_logs_), kLeastSigma);
}

double Baseline::median() const {
  return (sorted_[(sorted_.size() - 1) / 2] + sorted_[sorted_.size() / 2]) / 2;
}

double Baseline::limit() const {
  const double factor = std::max(least_factor_ * std::exp(1.5 * sigma_), std::exp(3 * sigma_));
  return higher_is_better_ ? median() / factor : median() * factor;
}

}  // namespace nbodymark
