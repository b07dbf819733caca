#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/results/results.hpp"
#include "src/report/cases/size_curve.hpp"

namespace nbodymark {

/// From a sweep's sendrecv and allgather rows: how long all ranks take to pass one block on.
class ExchangeTimes {
 public:
  /// Of --where, only conditions on the label apply: the rest are about n-body rows.
  void add(const Results& results, const ResultFile& sweep, Messages& messages);

  struct Hop {
    double seconds;
    std::string operation;
    double ranks;  ///< the nearest number that was measured
  };
  /// Uses the other operation if `wanted` has no rows, and returns nothing if neither has.
  [[nodiscard]] std::optional<Hop> hop(const std::string& transport, const std::string& wanted,
                                       double ranks, double bytes) const;

 private:
  /// By transport and operation, and then by ranks.
  std::map<std::pair<std::string, std::string>, std::map<double, SecondsByBytes>> hops_;
};

}  // namespace nbodymark
