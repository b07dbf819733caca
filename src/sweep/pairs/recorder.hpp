#pragma once

#include <set>
#include <vector>

#include "nbodymark/diagnose/diagnosis.hpp"
#include "nbodymark/diagnose/pair_matrix.hpp"
#include "nbodymark/session/session.hpp"
#include "nbodymark/sweep/endpoints.hpp"
#include "src/sweep/pairs/round.hpp"

namespace nbodymark {

/// Where the root sends the results of --pairs: a matrix for each case, and rows to the CSV.
class PairRecorder {
 public:
  PairRecorder(Session& session, std::string transport, const Endpoints& ends,
               const std::vector<PairCase>& cases);

  /// Adds one round. A pair is as slow as its slowest rail.
  void add(std::size_t case_number, const std::vector<EndPair>& pairs,
           const std::vector<RailResult>& by_rank, std::uint64_t trial);

  /// The slow links so far, and all the pairs of slow hosts.
  [[nodiscard]] std::set<EndPair> slow_pairs() const;
  /// Prints the findings and each matrix. A finding makes the exit code 3.
  void conclude() const;

 private:
  Session& session_;
  std::string transport_;
  const Endpoints& ends_;
  const std::vector<PairCase>& cases_;
  std::vector<PairMatrix> matrices_;  ///< by case
  Results results_{columns_to_diagnose()};
};

}  // namespace nbodymark
