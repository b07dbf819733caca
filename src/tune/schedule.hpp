#pragma once

#include "src/tune/comparison.hpp"

// Schedules all comparisons of a run.
namespace nbodymark {

/// Keeps the series with at least two ranks, sorts their sizes, and drops sizes of 0.
std::vector<Series> tunable_series(std::vector<Series> plan);

/// Splits kFamilyAlpha evenly over all sizes (Bonferroni).
double alpha_per_size(const std::vector<Series>& plan);

/// Collective. Opens the session, and has each series' processes do `work` while the others sleep.
void for_each_series(Session& session, const std::vector<Series>& plan,
                     const std::function<void(const Series&, const Communicator& team)>& work);

/// Measures a run's noise by how often the control beats the default.
class ControlRecord {
 public:
  void add(const Series& series, const CandidateComparison& comparison,
           const std::vector<std::size_t>& won_sizes);
  [[nodiscard]] std::string text() const;

 private:
  std::size_t cases_ = 0;
  std::vector<std::string> wins_;
  std::vector<double> gaps_;
};

}  // namespace nbodymark
