#pragma once

#include <string>
#include <vector>

#include "nbodymark/comm/job.hpp"
#include "nbodymark/diagnose/pair_matrix.hpp"

namespace nbodymark {

/// The endpoints of links: hosts or, in a job on one host, ranks. The k-th ranks of two endpoints
/// form a rail.
struct Endpoints {
  explicit Endpoints(const Job& job);

  [[nodiscard]] int size() const { return static_cast<int>(names.size()); }
  [[nodiscard]] bool are_ranks() const { return noun == "rank"; }

  std::string noun;
  std::vector<std::string> names;
  std::vector<std::vector<int>> ranks;
  int own = 0;        ///< this rank's end
  std::size_t rails;  ///< the same for all pairs, so that they share a card's bandwidth alike
};

/// A round-robin tournament: every pair once, in rounds where no end plays twice.
int tournament_rounds(int ends);
std::vector<EndPair> tournament_round(int ends, int round);

}  // namespace nbodymark
