#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "src/tune/judge.hpp"

// Decides what to time next, and what to conclude, for one operation on one number of ranks. Sizes
// ascend. `alpha` is each size's part of kFamilyAlpha.
namespace nbodymark {

/// An entry that beat the default at `size`: a replacement, or the default at a larger size.
struct Violation {
  std::size_t size;
  Entry winner;
  double baseline_us;
  double gain;
};

struct GuidelineField {
  std::vector<std::size_t> elements;  ///< by size
  std::size_t replacements;           ///< from kFirstCandidate
  /// The next this many candidates split the call into 2, 4, 8... pieces.
  std::size_t splits;
};

struct GuidelineOutcome {
  std::vector<Violation> violations;      ///< by size, and then the fastest first
  std::vector<std::size_t> control_wins;  ///< sizes
};

GuidelineOutcome find_violations(const TimeRounds& time_rounds, const GuidelineField& field,
                                 double alpha);

/// Sizes from `first` to `last`, and the candidate that gets them.
struct Range {
  std::size_t candidate;
  std::size_t first;
  std::size_t last;
  std::vector<double> gains;  ///< at each, from TuningStage::gain
};

struct TuningField {
  std::size_t sizes;
  std::size_t algorithms;  ///< from kFirstCandidate
  std::function<bool(std::size_t candidate)> is_eligible;
  bool has_ranges = true;  ///< and otherwise one algorithm gets all sizes or none
  /// The algorithm that a file gives to sizes without a rule, if that is not the default.
  std::optional<std::size_t> fallback;
  std::size_t first_cold =
      SIZE_MAX;  ///< from this size up, a rule must not lose in TuningStage::cold
  std::set<std::size_t> after_gaps;  ///< sizes too far above the one before to share its range
};

struct TuningOutcome {
  std::vector<Range> ranges;
  std::vector<std::size_t> control_wins;     ///< sizes
  std::optional<std::size_t> fallback_loss;  ///< a size without a rule, where it is slower
};

/// The gain of `candidate` at each size of `range`, from new rounds; 0 where it has no times.
std::vector<double> fresh_gains(const TimeRounds& time_rounds, std::size_t candidate,
                                const Range& range);

TuningOutcome find_ranges(const TimeRounds& time_rounds, const TuningField& field, double alpha);

}  // namespace nbodymark
