#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "nbodymark/stats/median.hpp"
#include "src/report/cases/cases.hpp"

namespace nbodymark {

/// What a verdict rests on, from the best.
enum class Basis { runs, history, trials, ratio };

enum class Change { faster, slower, same, unknown };

struct Verdict {
  double base_median = 0;
  double new_median = 0;
  double speedup = 0;  ///< above 1 where the new side is better
  /// Of the speedup. Where there is one, it alone gives the change.
  std::optional<Interval> interval;
  Basis basis = Basis::ratio;
  std::optional<double> p;  ///< adjusted for the number of cases
  Change change = Change::unknown;
  std::optional<double> runs_needed;  ///< a side, where the data cannot tell
};

struct CasePair {
  const ResultCase* base;
  const ResultCase* other;
  bool higher_is_better;
  double size = 0;  ///< N, or each rank's bytes
};

inline constexpr double kLevel = 0.05;
inline constexpr std::size_t kShortestHistory = 5;
/// Logs print so few digits that a history may have no spread at all.
inline constexpr double kLeastSigma = 0.005;

/// `same` is within this. Runs differ by as much, so fewer than a test needs show nothing less.
inline constexpr double kSameWithin = 0.05;

/// `same` needs repeats, which a single sample lacks.
Change change_within(Interval speedups, bool may_be_same);

/// Judges the pairs as one family of tests. Their medians must be above 0.
std::vector<Verdict> judge(std::span<const CasePair> pairs);

/// The samples that each side needs before a test among that many can succeed.
std::size_t samples_needed(std::size_t tests);

}  // namespace nbodymark
