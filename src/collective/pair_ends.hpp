#pragma once

#include <string>
#include <vector>

#include "nbodymark/comm/job.hpp"

namespace nbodymark {

/// Hosts or, on one host, ranks. The k-th ranks of two ends form a rail.
struct Ends {
  explicit Ends(const Job& job);

  [[nodiscard]] int size() const { return static_cast<int>(names.size()); }

  std::string noun;
  std::vector<std::string> names;
  std::vector<std::vector<int>> ranks;
  std::size_t rails;  ///< the same for all pairs, so that they share a card's bandwidth alike
};

}  // namespace nbodymark
