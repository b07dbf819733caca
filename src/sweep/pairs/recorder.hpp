#pragma once

#include <set>
#include <vector>

#include "nbodymark/report/pair_matrix.hpp"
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
  void print_matrices() const;

 private:
  Session& session_;
  std::string transport_;
  const Endpoints& ends_;
  const std::vector<PairCase>& cases_;
  std::vector<PairMatrix> matrices_;  ///< by case
};

/// The matrix, if it fits a terminal, and the verdict. `noun` is "host" or "rank".
std::string format_pair_matrix(const PairMatrix& matrix, const std::vector<std::string>& names,
                               const std::string& noun);

}  // namespace nbodymark
