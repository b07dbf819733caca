#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "src/report/compare/verdict.hpp"

// What neighbouring sizes say together. A shift is the logarithm of a speedup.
namespace nbodymark {

/// A size that changes by more than this factor needs no neighbour to bear it out.
inline constexpr double kCliff = 3;

/// The same against a history, as a shift. One interruption does not move a median of several
/// trials, so that needs less.
inline double cliff_shift(const CasePair& pair) {
  return std::log(pair.other->count > 2 ? 1.25 : kCliff);
}

/// The value's shift from the reference.
double shift_of(const CasePair& pair, double value, double reference);

/// Of one of the pair's cases, the median call where there is one: a process that takes a core for
/// some milliseconds doubles the mean call, and leaves the median alone.
Samples steady_samples(const CasePair& pair, const ResultCase& item);

/// The mean without the least and the greatest, where there are three or more.
double shift_together(std::vector<double> shifts);

struct Neighbourhood {
  /// The pairs of the five nearest sizes or, in a series of fewer, the pair alone.
  std::vector<std::size_t> members;
  double own_shift = 0;  ///< of the pair's steady samples
  double shift = 0;      ///< of the members together
};

std::vector<Neighbourhood> neighbourhoods_of(std::span<const CasePair> pairs);

}  // namespace nbodymark
