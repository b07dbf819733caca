#include <algorithm>
#include <bit>
#include <limits>

#include "nbodymark/stats/median.hpp"
#include "src/sweep/tuning/search.hpp"

namespace nbodymark {
namespace {

double median_us(const Times& times) {
  return times.typical_us.empty() ? std::numeric_limits<double>::infinity()
                                  : median(times.typical_us);
}

/// The split that the smaller sizes' times promise most of, if any promises enough. It is only a
/// hint: the small size ran in cache, and with no copies.
std::optional<std::size_t> promising_split(const GuidelineField& field,
                                           const std::vector<Heat>& screened, std::size_t size) {
  std::optional<std::size_t> best;
  double best_us = median_us(screened[size].usual()) / kLeastGain;
  for (std::size_t smaller = 0; smaller < size; ++smaller) {
    const std::size_t pieces = (field.elements[size] - 1) / field.elements[smaller] + 1;
    const std::size_t split = std::bit_width(pieces - 1) - 1;
    const double split_us = static_cast<double>(pieces) * median_us(screened[smaller].usual());
    if (split >= field.splits || split_us >= best_us) continue;
    best = split;
    best_us = split_us;
  }
  return best;
}

}  // namespace

GuidelineOutcome find_violations(const Race& race, const GuidelineField& field, double chance) {
  const std::size_t sizes = field.elements.size();
  const std::size_t halves = kFirstRival + field.replacements;
  std::vector<Heat> screened;
  for (std::size_t size = 0; size < sizes; ++size) {
    std::vector<Entry> rivals;
    for (std::size_t at = kFirstRival; at <= halves; ++at) rivals.push_back({at, size});
    screened.emplace_back(race, TuningStage::screen, size, rivals);
  }

  GuidelineOutcome outcome;
  for (std::size_t size = 0; size < sizes; ++size) {
    const Heat& first = screened[size];
    std::vector<Entry> rivals;
    for (std::size_t at = kFirstRival; at <= halves; ++at) {
      if (first.looks_faster(at - kFirstRival)) rivals.push_back({at, size});
    }
    if (const auto split = promising_split(field, screened, size); split && *split > 0)
      rivals.push_back({halves + *split, size});
    if (size + 1 < sizes &&
        kLeastGain * median_us(screened[size + 1].usual()) <= median_us(first.usual()))
      rivals.push_back({kDefault, size + 1});
    if (rivals.empty() && !first.control_looks_faster()) continue;

    const Heat second(race, TuningStage::confirm, size, rivals);
    if (first.control_looks_faster() && second.control_wins(chance))
      outcome.control_wins.push_back(size);
    for (std::size_t at = 0; at < rivals.size(); ++at) {
      if (!second.wins(at, chance)) continue;
      outcome.violations.push_back({size, rivals[at], median_us(second.usual()),
                                    quoted_gain(second.times(at), second.usual())});
    }
  }
  std::ranges::sort(outcome.violations, {},
                    [](const Violation& found) { return std::pair(found.size, -found.gain); });
  return outcome;
}

}  // namespace nbodymark
