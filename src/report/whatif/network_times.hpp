#pragma once

#include "nbodymark/results/profile.hpp"
#include "src/report/cases/size_curve.hpp"

namespace nbodymark {

/// What a sweep says that each call costs on its network.
class NetworkTimes {
 public:
  /// Throws a usage error if the rows hold wrong data, or are of several networks.
  explicit NetworkTimes(const Results& sweep);

  struct Price {
    double seconds;
    bool is_measured;  ///< and not extrapolated from other ranks or smaller sizes
  };
  /// Of one call. Nothing if the sweep lacks the operation, or has only much smaller messages.
  [[nodiscard]] std::optional<Price> price(const TimedAs& timed) const;

  std::string path;

 private:
  std::map<std::string, std::map<int, SecondsByBytes>, std::less<>>
      seconds_;  ///< by operation and ranks
};

}  // namespace nbodymark
