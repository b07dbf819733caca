#pragma once

#include "src/report/whatif/network_times.hpp"

namespace nbodymark {

/// What a run's calls cost one rank on one network, in seconds.
struct NetworkCost {
  [[nodiscard]] double exposed() const { return transfers - hidden + polls; }

  double transfers = 0;
  double hidden = 0;  ///< the part of the transfers that computation could overlap
  double polls = 0;
  double extrapolated = 0;  ///< the part that the sweep timed at other sizes or ranks only
};

struct RuntimePrediction {
  double predict;
  double low;
  double high;
  NetworkCost before;
  NetworkCost after;
  Cells doubts;  ///< whole sentences
};

/// Throws a usage error if a sweep lacks an operation that the run uses.
RuntimePrediction predict_runtime(const ProfiledRun& run, const NetworkTimes& from,
                                  const NetworkTimes& to);

}  // namespace nbodymark
