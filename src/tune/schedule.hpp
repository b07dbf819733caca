#pragma once

#include "src/tune/comparison.hpp"

// All the contests of a launch.
namespace nbodymark {

/// The series of `plan` that have ranks to talk to, with their sizes ascending, and none empty.
std::vector<Series> tunable_series(std::vector<Series> plan);

/// Each size's part of kFalseAlarmChance.
double alpha_per_size(const std::vector<Series>& plan);

/// Collective. Opens the session, and has each series' processes do `work` while the others sleep.
void for_each_series(Session& session, const std::vector<Series>& plan,
                     const std::function<void(const Series&, const Communicator& team)>& work);

/// What the control says of a whole run's noise.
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
