#include <climits>

#include "src/tune/guidelines/candidates.hpp"
#include "src/tune/schedule.hpp"
#include "src/tune/search.hpp"
#include "src/tune/tuning.hpp"

namespace nbodymark {
namespace {

/// A line for each size that a replacement wins, and one for each that the next size does.
std::vector<std::string> violation_lines(const Series& series,
                                         const CandidateComparison& comparison,
                                         const std::vector<Violation>& violations) {
  std::map<std::pair<std::size_t, bool>, std::string> by_case;
  for (const Violation& found : violations) {
    const bool is_larger = found.winner.candidate == kDefault;
    const std::string winner =
        is_larger ? fmt::format("{} bytes", series.sizes[found.winner.size].named_bytes)
                  : comparison.name_of(found.winner.candidate);
    std::string& line = by_case[{found.size, is_larger}];
    line += line.empty()
                ? fmt::format(
                      "violation: {} on {} ranks, {} bytes, {:.2f} us: {} is {:.2f}x faster",
                      series.operation->imb_name, series.ranks,
                      series.sizes[found.size].named_bytes, found.baseline_us, winner, found.gain)
                : fmt::format(", {} {:.2f}x", winner, found.gain);
  }
  std::vector<std::string> lines;
  lines.reserve(by_case.size());
  for (const auto& [where, line] : by_case) lines.push_back(line + '\n');
  return lines;
}

/// Replacements pass the whole vector as one count of bytes.
void leave_out_long_vectors(const Communicator& world, Series& series) {
  const auto is_too_long = [&](const Size& size) {
    return series.total_bytes(size) + series.ranks * series.type.bytes > INT_MAX;
  };
  if (std::erase_if(series.sizes, is_too_long) > 0 && world.is_root()) {
    print_note(
        fmt::format("skipped: {} on {} ranks, at sizes that total 2 GiB or more over all ranks",
                    series.operation->imb_name, series.ranks));
  }
}

}  // namespace

void check_guidelines(const TuningContext& context, std::vector<Series> plan) {
  const Communicator& world = context.session.job.world;
  for (Series& series : plan) leave_out_long_vectors(world, series);
  world.agree([&] { plan = tunable_series(plan); });
  std::vector<std::string> lines;
  ControlRecord control;
  std::optional<std::pair<double, std::string>> worst;

  for_each_series(context.session, plan, [&](const Series& series, const Communicator& team) {
    std::vector<Candidate> alternatives = replacements_as_candidates(series, team);
    GuidelineField field{{}, alternatives.size() - kSplits, kSplits};
    for (const Size& size : series.sizes) field.elements.push_back(size.block_elements);
    CandidateComparison comparison(context, team, series, "replacement", std::move(alternatives));
    GuidelineOutcome outcome =
        find_violations(comparison.time_rounds(), field, alpha_per_size(plan));

    std::erase_if(outcome.violations, [&](const Violation& found) {
      return comparison.was_wrong(found.winner.candidate);
    });
    std::ranges::copy(violation_lines(series, comparison, outcome.violations),
                      std::back_inserter(lines));
    for (const Violation& found : outcome.violations)
      worst =
          std::max(worst, std::optional(std::pair(found.gain, describe_case(series, found.size))));
    control.add(series, comparison, outcome.control_wins);
    if (!team.is_root()) return;
    for (const std::size_t candidate : comparison.refused()) {
      print_warning(fmt::format("MPI refused the calls of {} in place of {} on {} ranks",
                                comparison.name_of(candidate), series.operation->imb_name,
                                series.ranks));
    }
  });

  if (!world.is_root()) return;
  const std::string headline =
      worst ? fmt::format("Performance guidelines are violated {}; the worst is {}, by {:.2f}x.\n",
                          counted(lines.size(), "time"), worst->second, worst->first)
            : "No performance guideline is violated.\n";
  context.session.print(headline + control.text() + join(lines, ""));
}

}  // namespace nbodymark
