#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "nbodymark/report/dataset.hpp"

namespace nbodymark {

/// What a verdict rests on, from the best.
enum class Basis { launches, trials, ratio };

struct Verdict {
  double base_median = 0;
  double new_median = 0;
  double speedup = 0;  ///< above 1 where the new side is better
  std::optional<double> low;
  std::optional<double> high;
  Basis basis = Basis::ratio;
  std::optional<double> p;  ///< adjusted for the number of cases
  std::string_view word;    ///< faster, slower, same, or cannot tell
};

struct CasePair {
  const ResultCase* base;
  const ResultCase* other;
  bool higher_is_better;
};

/// Differences below this count as none, where a ratio alone decides or `same` is claimed.
inline constexpr double kSameWithin = 0.05;

/// Judges the pairs as one family of tests. Their medians must be above 0.
std::vector<Verdict> judge(std::span<const CasePair> pairs);

/// The samples that each side needs before a test among that many can succeed.
std::size_t samples_needed(std::size_t tests);

}  // namespace nbodymark
