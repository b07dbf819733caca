#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "src/report/compare/tracks.hpp"

namespace nbodymark {

/// A machine has states, such as ranks that lie near each other or far apart, and a history mixes
/// them. This holds each run of a history, as a whole, against the new side.
class PastRuns {
 public:
  PastRuns(std::span<const CasePair> pairs, std::span<const Verdict> verdicts);

  /// The base's rows of the runs most like the new side; none unless those are some and not all.
  [[nodiscard]] Rows like_rows(std::size_t at) const;

  /// Widens the verdict's interval to hold 1 if some run has moved about as far at those sizes,
  /// without being further out than the new side in most cases.
  void allow_for_precedents(std::size_t at, Verdict& verdict) const;

 private:
  struct Family {
    std::set<int> like_runs;
    std::map<int, double> leads;  ///< by run: its median shift from the new side
  };

  std::span<const CasePair> pairs_;
  std::vector<Neighbourhood> neighbourhoods_;
  Tracks alone_;
  Tracks pooled_;
  std::map<std::size_t, Family> families_;
};

}  // namespace nbodymark
