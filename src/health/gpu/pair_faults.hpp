#pragma once

#include <map>
#include <string>
#include <vector>

namespace nbodymark {

/// One test of two GPUs, or of two hosts.
struct PairOutcome {
  int one;
  int other;
  std::string fault;  ///< empty if the test passed
};

struct PairFaults {
  std::map<int, std::string> culprits;   ///< each with one of its faults
  std::vector<PairOutcome> unexplained;  ///< the failed tests in which no culprit took part
};

/// A culprit passed with no partner, and failed with at least two that passed with someone else.
PairFaults assign_faults(const std::vector<PairOutcome>& outcomes);

}  // namespace nbodymark
