#include <algorithm>
#include <cmath>
#include <map>

#include "src/tune/search.hpp"

namespace nbodymark {
namespace {

/// What each range must earn, as the product of its sizes' gains. It keeps ranges few and wide.
constexpr double kPriceOfRange = 1.25;

/// How one candidate did at one size.
struct Standing {
  double gain = 0;
  bool wins = false;
  bool is_no_slower = false;
};

using Standings = std::map<std::size_t, std::vector<Standing>>;  // by candidate, and then size

/// The ranges with the most gain, less their price. A range loses nowhere, and wins at both ends;
/// one that must hold all sizes wins somewhere.
std::vector<Range> best_ranges(const Standings& standings, const TuningField& field) {
  struct Choice {
    double worth = 0;
    std::vector<Range> ranges;
  };
  std::vector<Choice> best(field.sizes + 1);  // for that many sizes
  for (std::size_t last = 0; last < field.sizes; ++last) {
    Choice& choice = best[last + 1] = best[last];
    for (const auto& [candidate, by_size] : standings) {
      if (!field.is_eligible(candidate)) continue;
      double worth = -std::log(kPriceOfRange);
      bool ever_wins = false;
      for (std::size_t first = last + 1; first-- > 0;) {
        if (!by_size[first].is_no_slower || (first < last && field.after_gaps.contains(first + 1)))
          break;
        worth += std::log(by_size[first].gain);
        ever_wins = ever_wins || by_size[first].wins;
        const bool is_allowed = field.has_ranges
                                    ? by_size[first].wins && by_size[last].wins
                                    : ever_wins && first == 0 && last + 1 == field.sizes;
        if (!is_allowed || best[first].worth + worth <= choice.worth) continue;
        choice = {best[first].worth + worth, best[first].ranges};
        choice.ranges.push_back({candidate, first, last});
      }
    }
  }
  return best.back().ranges;
}

std::optional<std::size_t> candidate_at(const std::vector<Range>& ranges, std::size_t size) {
  for (const Range& range : ranges) {
    if (range.first <= size && size <= range.last) return range.candidate;
  }
  return std::nullopt;
}

void note(Standings& standings, const TuningField& field, Entry entry, Standing standing) {
  standings.try_emplace(entry.candidate, field.sizes).first->second[entry.size] = standing;
}

}  // namespace

std::vector<double> fresh_gains(const TimeRounds& time_rounds, std::size_t candidate,
                                const Range& range) {
  std::vector<double> gains;
  for (std::size_t size = range.first; size <= range.last; ++size) {
    const std::vector<Times> fresh =
        time_rounds(TuningStage::gain, {{candidate, size}, {kDefault, size}});
    gains.push_back(quoted_gain(fresh[0], fresh[1]));
  }
  return gains;
}

TuningOutcome find_ranges(const TimeRounds& time_rounds, const TuningField& field, double alpha) {
  std::vector<CandidateRounds> screened;
  Standings standings;
  for (std::size_t size = 0; size < field.sizes; ++size) {
    std::vector<Entry> alternatives;
    for (std::size_t at = 0; at < field.algorithms; ++at)
      alternatives.push_back({kFirstCandidate + at, size});
    const CandidateRounds& rounds_timed =
        screened.emplace_back(time_rounds, TuningStage::screen, size, alternatives);
    for (std::size_t at = 0; at < alternatives.size(); ++at)
      note(standings, field, alternatives[at],
           {rounds_timed.gain(at), rounds_timed.looks_faster(at), rounds_timed.is_no_slower(at)});
  }
  const std::vector<Range> proposed = best_ranges(standings, field);

  TuningOutcome outcome;
  standings.clear();
  for (std::size_t size = 0; size < field.sizes; ++size) {
    std::vector<Entry> alternatives;
    if (const auto candidate = candidate_at(proposed, size))
      alternatives.push_back({*candidate, size});
    const bool tries_control = screened[size].control_looks_faster();
    if (alternatives.empty() && !tries_control) continue;
    const CandidateRounds rounds_timed(time_rounds, TuningStage::confirm, size, alternatives);
    if (tries_control && rounds_timed.control_wins(alpha)) outcome.control_wins.push_back(size);
    if (alternatives.empty() || !rounds_timed.is_no_slower(0)) continue;
    if (size >= field.first_cold &&
        CandidateRounds(time_rounds, TuningStage::cold, size, alternatives).looks_slower(0))
      continue;
    note(standings, field, alternatives[0],
         {rounds_timed.gain(0), rounds_timed.wins(0, alpha), true});
  }
  outcome.ranges = best_ranges(standings, field);

  for (Range& range : outcome.ranges)
    range.gains = fresh_gains(time_rounds, range.candidate, range);
  for (std::size_t size = 0; field.fallback && !outcome.fallback_loss && size < field.sizes;
       ++size) {
    if (!candidate_at(outcome.ranges, size) &&
        screened[size].looks_slower(*field.fallback - kFirstCandidate) &&
        CandidateRounds(time_rounds, TuningStage::confirm, size, {{*field.fallback, size}})
            .looks_slower(0))
      outcome.fallback_loss = size;
  }
  return outcome;
}

}  // namespace nbodymark
