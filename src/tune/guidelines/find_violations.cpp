#include <algorithm>
#include <bit>
#include <limits>

#include "nbodymark/stats/median.hpp"
#include "src/tune/search.hpp"

namespace nbodymark {
namespace {

double median_us(const Times& times) {
  return times.typical_us.empty() ? std::numeric_limits<double>::infinity()
                                  : median(times.typical_us);
}

/// The split that the smaller sizes' times promise most of, if any promises enough. It is only a
/// hint: the small size ran in cache, and with no copies.
std::optional<std::size_t> promising_split(const GuidelineField& field,
                                           const std::vector<CandidateRounds>& screened,
                                           std::size_t size) {
  std::optional<std::size_t> best;
  double best_us = median_us(screened[size].baseline()) / kLeastGain;
  for (std::size_t smaller = 0; smaller < size; ++smaller) {
    const std::size_t pieces = (field.elements[size] - 1) / field.elements[smaller] + 1;
    const std::size_t split = std::bit_width(pieces - 1) - 1;
    const double split_us = static_cast<double>(pieces) * median_us(screened[smaller].baseline());
    if (split >= field.splits || split_us >= best_us) continue;
    best = split;
    best_us = split_us;
  }
  return best;
}

}  // namespace

GuidelineOutcome find_violations(const TimeRounds& time_rounds, const GuidelineField& field,
                                 double alpha) {
  const std::size_t sizes = field.elements.size();
  const std::size_t halves = kFirstCandidate + field.replacements;
  std::vector<CandidateRounds> screened;
  for (std::size_t size = 0; size < sizes; ++size) {
    std::vector<Entry> alternatives;
    for (std::size_t at = kFirstCandidate; at <= halves; ++at) alternatives.push_back({at, size});
    screened.emplace_back(time_rounds, TuningStage::screen, size, alternatives);
  }

  GuidelineOutcome outcome;
  for (std::size_t size = 0; size < sizes; ++size) {
    const CandidateRounds& first = screened[size];
    std::vector<Entry> alternatives;
    for (std::size_t at = kFirstCandidate; at <= halves; ++at) {
      if (first.looks_faster(at - kFirstCandidate)) alternatives.push_back({at, size});
    }
    if (const auto split = promising_split(field, screened, size); split && *split > 0)
      alternatives.push_back({halves + *split, size});
    if (size + 1 < sizes &&
        kLeastGain * median_us(screened[size + 1].baseline()) <= median_us(first.baseline()))
      alternatives.push_back({kDefault, size + 1});
    if (alternatives.empty() && !first.control_looks_faster()) continue;

    const CandidateRounds second(time_rounds, TuningStage::confirm, size, alternatives);
    if (first.control_looks_faster() && second.control_wins(alpha))
      outcome.control_wins.push_back(size);
    for (std::size_t at = 0; at < alternatives.size(); ++at) {
      if (!second.wins(at, alpha)) continue;
      outcome.violations.push_back({size, alternatives[at], median_us(second.baseline()),
                                    quoted_gain(second.times(at), second.baseline())});
    }
  }
  std::ranges::sort(outcome.violations, {},
                    [](const Violation& found) { return std::pair(found.size, -found.gain); });
  return outcome;
}

}  // namespace nbodymark
