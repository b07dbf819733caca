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

  /// One round. A pair is as slow as its slowest rail.
  void add(std::size_t case_number, const std::vector<EndPair>& pairs,
           const std::vector<RailResult>& by_rank, std::uint64_t trial);

  /// In any case, so far.
  [[nodiscard]] std::set<EndPair> slow_pairs() const;
  /// The findings, which make the exit code 3, and each matrix.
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
