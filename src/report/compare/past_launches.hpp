#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "src/report/compare/tracks.hpp"

namespace nbodymark {

/// A machine has states, such as ranks that lie near each other or far apart, and a history mixes
/// them. This holds each launch of a history, as a whole, against the new side.
class PastLaunches {
 public:
  PastLaunches(std::span<const CasePair> pairs, std::span<const Verdict> verdicts);

  /// The pair's base with only the launches most like the new side, if those are some and not all.
  [[nodiscard]] std::optional<ResultCase> like_base(std::size_t at) const;

  /// Widens the verdict's interval to hold 1 if some launch has moved about as far at those sizes,
  /// without being further out than the new side in most cases.
  void allow_for_precedents(std::size_t at, Verdict& verdict) const;

 private:
  struct Family {
    std::set<int> like_launches;
    std::map<int, double> leads;  ///< by launch: its median shift from the new side
  };

  std::span<const CasePair> pairs_;
  std::vector<Neighbourhood> neighbourhoods_;
  Tracks alone_;
  Tracks pooled_;
  std::map<std::size_t, Family> families_;
};

}  // namespace nbodymark
